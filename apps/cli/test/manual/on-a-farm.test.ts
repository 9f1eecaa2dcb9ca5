// Runs every fenced example of the manual, as it is written, on a real farm. `desk.ts` has what a reader would have.
import { SharedFarm } from '@paddock/simulation';
import { AdbServer, NO_DISCOVERY } from '@paddock/testing/phones/android/index';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { transformSync } from '@swc/core';
import getPort from 'get-port';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { PrivateDisplay } from '../../../../workers/desktop/src/linux/private-display';
import { Desk } from './desk';
import { examplesIn, type Example } from './pages';

const examples = examplesIn(['README.md', 'docs/*.md', 'skills/**/*.md']).filter(
  ({ language }) => language !== 'diagram',
);
const desk = new Desk();

// An example is named by its page and some words that only it has there.

/** What cannot run here, and why. */
const NOT_RUN = {
  'README.md: npm test': 'both commands replace the build that is under test, so .ci/run runs them in turn',
  'docs/start.md: npm pack': 'it replaces the build that is under test, and installs from a registry',
  'docs/agents.md: claude mcp add': 'it needs Claude Code',
  'docs/operations.md: docker compose': 'it needs a Docker engine',
  'docs/services.md: systemctl': 'it needs systemd, and would install a service on this machine',
  'docs/services.md: launchctl': 'it needs a Mac',
  'docs/services.md: powershell': 'it needs Windows',
};

/** Files that another example of their page puts to use. */
const RUN_WITH = {
  'docs/android.md: # worker.yaml': 'adb connect',
  'docs/cases.md: # search.yaml': 'paddock run search.yaml',
  'docs/cases.md: # sign-in.flow.yaml': 'use: ./sign-in.flow.yaml',
  'docs/harmony.md: # worker.yaml': 'platform: harmony',
  'docs/proof.md: judge: { url': '- review:',
  'docs/sdk.md: // jest.config.js': 'npx jest',
  'docs/sdk.md: // test/basket.test.js': 'npx jest',
};

/** The farm's own worker has these settings. */
const FARM_SETTINGS = [
  'docs/android.md: # worker.yaml',
  'docs/harmony.md: # worker.yaml',
  'docs/miniprogram.md: # worker.yaml',
  'docs/proof.md: judge: { url',
];

const SHOP = { platform: 'web', url: '${APP}/products' };
const LEASED = 'export PADDOCK_LEASE=$(paddock lease acquire http://localhost:3000)\n';

/** How to run those that need more than `inTheUsualWay` gives. */
const WAYS: Record<string, (text: string) => Promise<unknown>> = {
  'docs/agents.md: mcpServers': (text) =>
    asAgent(JSON.parse(text.replace('${workspaceFolder}', desk.folder)).mcpServers.paddock),
  'docs/agents.md: cordis.patch.yml': (text) => asAgent(parse(text)[0].insert[0].config),
  'docs/agents.md: document "': async (text) => expect(await asAgent()).toContain(text),
  'docs/agents.md: passed: click': async (text) => expect(await asAgent()).toContain(text.trim()),
  'docs/android.md: adb connect': async (text) => {
    const own = await AdbServer.start();
    const env = { HOME: own.home.path, ANDROID_ADB_SERVER_PORT: String(own.port), ...NO_DISCOVERY };
    expect(await passes(text, env).finally(() => own.stop())).toMatch(/^connected to/m);
  },
  'docs/ci.md: accounts.csv': async (text) => {
    const steps = [{ expect: { role: 'button', name: 'Save' } }];
    desk.write({
      'paddock.yaml': text,
      'accounts.csv': 'USER\nann\nbob\n',
      'cases/home.yaml': { name: 'Opens', steps },
    });
    expect(await passes('paddock run --env APP=http://localhost:3000')).toContain('4 passed');
  },
  'docs/cli.md: paddock init': inEmptyFolder,
  'docs/dashboard.md: paddock hud': (text) => passes(LEASED + text),
  'docs/desktop.md: display:': async (text) => {
    const display = new PrivateDisplay();
    await display.start({ width: 800, height: 600 });
    await onSharedWorker(text.replace(':0', display.env.DISPLAY!) + '  allow: [zenity]', ZENITY, display.env).finally(
      () => desk.tidy().finally(() => display.stop()),
    );
  },
  'docs/desktop.md: allowEnv': (text) => onSharedWorker(text, ZENITY),
  'docs/games.md: addScene': async (text) => {
    desk.write({ 'site/bridge.js': text });
    await runSteps([{ click: 'Coin', timeout: '60s' }, { expect: { contains: 'Collected' } }], {
      platform: 'web',
      url: '${APP}/coins',
    });
  },
  'docs/games.md: frameRate': (text) => runSteps(parse(text), { platform: 'web', url: '${APP}/game' }, measures),
  'docs/maestro.md: # paddock.yaml': async (text) => {
    desk.write({
      'paddock.yaml': text,
      'add.yaml': 'appId: com.example.shop\n---\n- clearState\n- launchApp\n- assertVisible: Add',
    });
    await passes('paddock run add.yaml');
  },
  'docs/miniprogram.md: # worker.yaml': async () => {
    for (const project of ['shop', 'admin'])
      await runSteps([{ expect: 'Tack shop' }], { platform: 'miniprogram', project });
  },
  'docs/miniprogram.md: navigate:': (text) =>
    runSteps([...parse(text), { expect: 'Cancelled' }], { platform: 'miniprogram', app: 'shop/dist' }),
  'docs/operations.md: paddock coordinator': async (text) => {
    const { env } = await servers();
    desk.blanks['postgresql://…'] = env.PADDOCK_DATABASE_URL!;
    desk.blanks['redis://default:…'] = env.PADDOCK_REDIS_URL!;
    const [, file] = await desk.serve(text, /administrator's token is in (\S+)\n/, await newHome());
    await passes(`test -s ${file}`);
  },
  'docs/operations.md: --pool office': async (text) => {
    await desk.serve(text, /has joined/, await newHome());
    expect(await passes('paddock devices')).toContain('office');
  },
  'docs/operations.md: "claim"': async (text) => {
    const provider =
      'PADDOCK_OIDC_ISSUER=http://localhost:3000 PADDOCK_OIDC_CLIENT_ID=id PADDOCK_OIDC_CLIENT_SECRET=secret';
    await desk.serve(`${provider} paddock coordinator --port 0`, /listens/, {
      ...(await servers()).env,
      PADDOCK_OIDC_GRANTS: text,
    });
  },
  'docs/operations.md: admin backup': async (text) => passes(text, (await servers()).env),
  'docs/operations.md: admin restore': async (text) => {
    const { env } = await servers();
    await shared!.query('CREATE DATABASE restored');
    await passes(
      `paddock admin backup /backups/monday\nPADDOCK_DATABASE_URL=${new URL('/restored', env.PADDOCK_DATABASE_URL)}\n${text}`,
      env,
    );
  },
  'docs/proof.md: allow: [psql': (text) =>
    onSharedWorker(`${text}web: { sandbox: false }`, {
      target: { platform: 'web' },
      steps: [{ probe: { command: ['node', '-p', '7'] }, equals: 7 }],
    }),
  'docs/proof.md: id: approve': (text) => {
    const asked = [{ fill: 'Task', with: 'Tidy up' }, { click: 'Send' }, { expect: { testId: 'run' }, save: 'RUN' }];
    return runSteps([...asked, ...parse(text)], { platform: 'web', url: '${AGENT}' });
  },
  'docs/proof.md: - review:': async (text) => {
    const outcome = await runSteps(parse(text), SHOP, (script) => desk.sh(script));
    expect(outcome).toEqual({ status: 3, output: expect.stringContaining('needs_review') });
    const { items } = await desk.farm.api.call('GET /v1/reviews', { query: { state: 'open' } });
    expect(items).toMatchObject([{ finding: { model: 'my-model', opinion: 'yes' } }]);
  },
  'docs/proof.md: # clear-basket': () =>
    runSteps([{ click: { name: 'Add', nth: 0 } }, { use: './clear-basket.flow.yaml' }]),
  'docs/sdk.md: paddock/client': (text) => {
    desk.write({
      'example.js': transformSync(text, { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }).code,
    });
    return passes('node example.js && paddock verify paddock-report');
  },
  'docs/services.md: # worker.env': async () =>
    desk.serve('set -a; . worker.env; paddock worker --platforms web', /has joined/, await newHome()),
  'docs/start.md: paddock init': inEmptyFolder,
  'docs/start.md: paddock up': async (text) => desk.serve(text, /Sign in: http/, await newHome()),
  'docs/start.md: paddock worker': (text) => desk.serve(text, /has joined/),
  'docs/terminal.md: # worker.yaml': (text) =>
    onSharedWorker(text, {
      target: { platform: 'terminal', command: ['htop'] },
      steps: [{ expect: { contains: 'Quit' } }],
    }),
  'docs/visual.md: - matches: products': async (text) => {
    // The first run proposes the baseline.
    await runSteps(parse(text), SHOP, (script) => passes(`! ${script}\npaddock baselines approve --all\n${script}`));
  },
  'docs/visual.md: - flicker': (text) => runSteps(parse(text), SHOP, measures),
  'docs/visual.md: - motion': (text) => runSteps(parse(text), SHOP, measures),
  'docs/visual.md: play.png': (text) => runSteps([...parse(text), { expect: 'Played 3 times' }]),
  'docs/visual.md: check diff': (text) =>
    passes(`${LEASED}paddock lease step $PADDOCK_LEASE screenshot --image design.png\n${text}`),
  'docs/visual.md: --click': (text) => measures(text),
  'docs/web.md: # worker.yaml': (text) =>
    onSharedWorker(text, { target: { platform: 'web', serve: 'site' }, steps: [{ expect: 'Bridle' }] }),
  'docs/web.md: SELENIUM': async (text) =>
    expect(await passes(text, { PADDOCK_TOKEN: desk.farm.token })).toMatch(/2 passed[^]*Selenium saw Tack shop/),
  'skills/paddock/SKILL.md: "Sign up"': (text) => runSteps(JSON.parse(text)),
};

/** Commands exit with 0. A case passes, and so do some steps on the shop's page, and a project's cases. */
function inTheUsualWay({ language, text, file }: Example): Promise<unknown> {
  if (language === 'sh' && !file) return passes(text);
  if (language !== 'yaml' || file === 'worker.yaml') throw new Error('Nothing runs this example: add it to WAYS');
  if (file !== 'paddock.yaml') return Array.isArray(parse(text)) ? runSteps(parse(text)) : runCase(text);
  desk.write({ [file]: text });
  return passes('paddock run');
}

async function passes(script: string, env?: Record<string, string>): Promise<string> {
  const { status, output } = await desk.sh(script, env);
  if (status !== 0) throw new Error(`Exit status ${status}:\n${output}`);
  return output;
}

const TOO_SLOW = /frames a second|It took|no progress for|No transition|undecided|^unverified: /m;

/** For a check of speed, which a busy machine cannot be held to: it must pass, or object to the times alone. */
async function measures(script: string): Promise<void> {
  const { status, output } = await desk.sh(script);
  if (status !== 0) expect(output).toMatch(TOO_SLOW);
}

function runCase(text: string, run: (script: string) => Promise<unknown> = passes): Promise<unknown> {
  desk.write({ 'example.yaml': text });
  const values = { AGENT: '--env AGENT=$AGENT', PASSWORD: '--secret PASSWORD', SEED: '--secret SEED' };
  const options = Object.entries(values).flatMap(([name, option]) => (text.includes(`\${${name}}`) ? option : []));
  return run(`paddock run example.yaml ${options.join(' ')}`);
}

const runSteps = (steps: object[], target: object = SHOP, run?: (script: string) => Promise<unknown>) =>
  runCase(stringify({ name: 'Some steps', target, steps }), run);

function inEmptyFolder(script: string): Promise<string> {
  return passes(`mkdir empty && cd empty\n${script}`);
}

const newHome = async () => ({ PADDOCK_HOME: join(desk.folder, '.home'), PADDOCK_PORT: String(await getPort()) });

let shared: SharedFarm | undefined;
/** PostgreSQL and Redis, for a coordinator. */
const servers = async (): Promise<SharedFarm> => (shared ??= await SharedFarm.start({ coordinators: 0 }));

const ZENITY = { target: { platform: 'linux', command: ['zenity', '--info', '--text=Hi'] }, steps: [{ expect: 'Hi' }] };

/** Runs a case on a worker that is not trusted as the local one is, and so can do only what its settings allow. */
async function onSharedWorker(settings: string, { target, steps }, env?: Record<string, string>): Promise<void> {
  desk.write({ 'worker.yaml': settings });
  const options = `--url https://farm.example.com --run-code --config worker.yaml --platforms ${target.platform} --pool own`;
  await desk.serve(`PADDOCK_JOIN_TOKEN=… paddock worker ${options}`, /has joined/, { ...(await newHome()), ...env });
  await runSteps(steps, { ...target, pool: 'own' });
}

/** Starts a server as an MCP client would, and signs in to the shop through it. Gives all that it answered. */
async function asAgent({ command, args } = { command: 'paddock', args: ['mcp'] }): Promise<string> {
  const client = new Client({ name: 'reader', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, cwd: desk.folder, env: desk.env }));
  const call = async (name: string, input: Record<string, unknown>): Promise<string> =>
    ((await client.callTool({ name, arguments: input })).content as { text: string }[])[0]!.text;
  try {
    const screen = await call('lease', {
      target: { platform: 'web', url: desk.filledIn('http://localhost:3000/login') },
    });
    const lease = /^active: (\S+)/.exec(screen)?.[1];
    const changes = await call('steps', { lease, steps: [{ fill: 'Name', with: 'ann' }, { click: 'Sign in' }] });
    expect(changes).toContain('Your orders');
    return `${screen}\n${changes}`;
  } finally {
    await client.close();
  }
}

const isNamed = ({ page, text }: Example, name: string): boolean =>
  name.startsWith(`${page}: `) && text.includes(name.slice(page.length + 2));
const entryOf = <T>(table: Record<string, T>, example: Example): T | undefined =>
  Object.entries(table).find(([name]) => isNamed(example, name))?.[1];
const toRun = examples.filter((example) => !entryOf({ ...NOT_RUN, ...RUN_WITH }, example));

test('each name above means one example', () => {
  const names = Object.keys({ ...NOT_RUN, ...RUN_WITH, ...WAYS });
  expect(names.filter((name) => examples.filter((example) => isNamed(example, name)).length !== 1)).toEqual([]);
  for (const [name, user] of Object.entries(RUN_WITH))
    expect(toRun.filter((example) => isNamed(example, name.replace(/ .*/, ` ${user}`)))).toHaveLength(1);
});

describe('on a farm', () => {
  beforeAll(() => desk.start(examples.filter((example) => FARM_SETTINGS.some((name) => isNamed(example, name)))));
  afterEach(() => desk.tidy());
  afterAll(() => Promise.all([desk.stop(), shared?.stop()]));

  test.each(toRun.map((example) => [`${example.page}:${example.line}`, example] as const))(
    '%s runs',
    async (_, example) => {
      // A project's or a worker's settings would change every other example of the page.
      const files = examples.filter(
        ({ page, file }) => page === example.page && file && !/^(paddock|worker)\.yaml$/.test(file),
      );
      desk.begin(Object.fromEntries(files.map(({ file, text }) => [file, text])));
      const way = entryOf(WAYS, example);
      await (way ? way(example.text) : inTheUsualWay(example));
    },
  );
});
