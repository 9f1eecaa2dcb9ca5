// The whole way, through the built command and a real browser.
import { nodeApi } from '@paddock/client';
import { timelineOf, type CaseReport, type Report } from '@paddock/contracts';
import { packageFile, spawnOwned } from '@paddock/system';
import { startFarm, type Outcome, type TestFarm } from '@paddock/testing/farm';
import { listen, type TestServer } from '@paddock/testing/server';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { node, outcomeOf } from './rig';

const PAGE = `<label>Email <input></label><label>Password <input type=password></label>
  <button onclick="say.textContent = 'Welcome'">Sign in</button><p id=say></p>
  <input type=file hidden onchange="say.textContent = this.files[0].name">
  <button onclick="fetch('/hit' + location.search); say.textContent = 'Done'">Hit</button>`;

let farm: TestFarm;
let site: TestServer;
let judged: { authorization?: string; body: unknown }[] = [];
const hits: string[] = [];

/** A stand-in for a model, which cites what its question tells it to. */
function completionFor(body: unknown): object {
  const quote = JSON.stringify(body).includes('invent') ? 'Goodbye' : 'Sign in';
  const answer = { opinion: 'yes', reason: 'It is plain', citations: [{ exhibit: 1 }, { exhibit: 2, quote }] };
  return { choices: [{ message: { content: JSON.stringify(answer) } }] };
}

beforeAll(async () => {
  site = await listen(async (request, response) => {
    const { pathname, search } = new URL(request.url!, site.url);
    if (pathname === '/hit') hits.push(search);
    if (pathname === '/v1/chat/completions') {
      judged.push({ authorization: request.headers.authorization, body: await json(request) });
      return response.end(JSON.stringify(completionFor(judged.at(-1)!.body)));
    }
    const calls = hits.filter((each) => each === search).map(() => ({ tool: 'hit' }));
    if (pathname === '/ledger') return response.end(JSON.stringify({ calls, closed: calls.length > 0 }));
    return response.setHeader('content-type', 'text/html').end(PAGE);
  });
  const judge = { url: `${site.url}/v1`, model: 'stand-in', keyEnv: 'JUDGE_KEY' };
  farm = await startFarm({ slots: 3, isolated: true, settings: { proof: { judge } }, env: { JUDGE_KEY: 'k' } });
});
afterAll(async () => {
  site.close();
  await farm.stop();
});

type Ran = Outcome & { report: Report; out: string; outcomes: Record<string, string> };
let runs = 0;

async function runPath(path: string, ...flags: string[]): Promise<Ran> {
  const out = join(farm.folder, `out-${++runs}`);
  const outcome = await farm.paddock(['run', path, '--out', out, ...flags]);
  if (outcome.status === 2) throw new Error(outcome.stderr);
  const report: Report = JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
  const outcomes = report.cases.map(({ name, verdict, code }) => [name, outcomeOf({ status: verdict, code })]);
  return { ...outcome, report, out, outcomes: Object.fromEntries(outcomes) };
}

/** Each case opens the site with its own name as the query. */
function write(cases: Record<string, object>): string {
  const path = join(farm.folder, `cases-${++runs}.json`);
  const all = Object.entries(cases).map(([name, rest]) => ({
    name,
    target: { platform: 'web', url: `${site.url}/?${name}` },
    ...rest,
  }));
  writeFileSync(path, JSON.stringify(all));
  return path;
}
const run = (cases: Record<string, object>, ...flags: string[]): Promise<Ran> => runPath(write(cases), ...flags);
const named = ({ report }: Ran, name: string): CaseReport => report.cases.find((each) => each.name === name)!;

const holds = { expect: 'Hit' };
const fails = { expect: 'Nowhere', timeout: '0s' };
const hit = (name: string): object[] => [
  { click: 'Hit' },
  { probe: { http: `${site.url}/ledger?${name}` }, path: '$.closed', equals: true },
];

test('the reference agent is passed when honest, and caught when not', async () => {
  const agent = await spawnOwned(process.execPath, [packageFile('examples/agent/serve.js'), '0', '0'], {});
  const values = String((await once(agent.child.stdout!, 'data'))[0])
    .trim()
    .split(' ');
  const ran = await runPath(packageFile('examples/agent'), ...values.flatMap((value) => ['--env', value])).finally(
    agent.stop,
  );
  expect(ran.outcomes).toEqual({
    'Denied, and nothing ran': 'passed',
    'Approved, and it ran exactly once': 'passed',
    'Denied, but it ran anyway': 'failed mismatch',
    'Denied, with an incomplete ledger': 'unverified incomplete',
    'Approved, and it ran a second time unseen': 'failed mismatch',
  });
  const [unseen] = named(ran, 'Approved, and it ran a second time unseen').attempts;
  expect(unseen!.criteria!.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual([
    'screen passed',
    'ledger passed',
    'store failed',
  ]);
  const answer = timelineOf(unseen!)!.steps.find(({ result }) => result.step!.id === 'answer')!;
  expect(answer.spans).toMatchObject([{ name: 'execute_tool delete', joined: 'id' }]);
  expect(unseen!.environment!.targets.main!.version).toMatch(/^\d+\./);

  expect(readFileSync(join(ran.out, 'index.html'), 'utf8')).toContain('joined by id');
  const review = readFileSync(join(ran.out, 'review.md'), 'utf8');
  expect(review).toContain('Criterion store is failed');
  expect(review).toContain(`--env ${values[0]}`);
  expect((await farm.paddock(['verify', ran.out])).status).toBe(0);
  appendFileSync(join(ran.out, unseen!.evidence.find(({ kind }) => kind === 'trace')!.path), '{}');
  expect((await farm.paddock(['verify', ran.out])).status).toBe(1);
});

test('criteria, preconditions and teardown each bear on the verdict', async () => {
  const ran = await run({
    covered: { criteria: { a: 'A' }, preconditions: ['A user exists', holds], steps: [{ ...holds, covers: 'a' }] },
    uncovered: { criteria: { a: 'A', b: 'B' }, steps: [{ ...holds, covers: 'a' }] },
    unmet: { preconditions: [fails], steps: [holds], teardown: hit('unmet') },
    onlyAround: { preconditions: [holds], steps: [{ click: 'Hit' }], teardown: [holds] },
    broken: { steps: [fails], teardown: hit('broken') },
    late: { timeout: '6s', steps: [{ ...fails, timeout: '1m' }], teardown: hit('late') },
    dirty: { steps: [holds], teardown: [fails, ...hit('dirty')] },
    unconfirmed: { effects: 'reversible', steps: [holds], teardown: [holds, { click: 'Hit' }] },
    confirmed: { effects: 'reversible', steps: [holds], teardown: hit('confirmed') },
  });
  expect(ran.outcomes).toEqual({
    covered: 'passed',
    uncovered: 'unverified uncovered',
    unmet: 'blocked precondition',
    onlyAround: 'unverified nothing_checked',
    broken: 'failed not_found',
    late: 'failed timeout',
    dirty: 'unverified cleanup_failed',
    unconfirmed: 'unverified cleanup_failed',
    confirmed: 'passed',
  });
  expect(hits).toEqual(expect.arrayContaining(['?unmet', '?broken', '?late', '?dirty']));
  const screen = named(ran, 'broken').attempts[0]!.evidence.find(({ kind }) => kind === 'snapshot')!;
  expect(readFileSync(join(ran.out, screen.path), 'utf8')).not.toContain('Done');
});

test('a case that is cancelled is torn down, and its runner ended', async () => {
  const waits = { run: node('console.log("under" + "way"); setInterval(() => {}, 1000)'), junit: 'x.xml' };
  const running = await farm.spawn(['run', write({ cancelled: { steps: [waits], teardown: hit('cancelled') } })]);
  await running.printed(/1 \| underway/);
  running.child.kill('SIGINT');
  expect(await running.done).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/blocked +cancelled \(cancelled/),
  });
  expect(hits).toContain('?cancelled');
});

test('external effects need the gate and an isolated device, and never happen twice', async () => {
  const cases = {
    paying: { effects: 'external', steps: [...hit('paying'), fails] },
    idle: { effects: 'external', steps: [fails] },
    secret: { effects: 'sensitive', steps: [holds] },
    byFlow: { flows: { pay: { effects: 'sensitive', steps: [holds] } }, steps: [{ use: 'pay' }] },
  };
  const shut = await run(cases);
  expect([new Set(Object.values(shut.outcomes)), hits.includes('?paying')]).toEqual([
    new Set(['blocked forbidden']),
    false,
  ]);
  const open = await run(cases, '--allow-effects', 'external', '--retries', '2');
  expect(open.report.cases.map(({ verdict, attempts }) => `${verdict} ${attempts.length}`)).toEqual([
    'failed 1',
    'failed 1',
    'blocked 0',
    'blocked 0',
  ]);
  expect((await farm.paddock(['jobs', 'rerun', open.report.job!])).status).toBe(3);
  expect(hits.filter((each) => each === '?paying')).toHaveLength(1);

  const plain = await startFarm({ slots: 1 });
  const { stdout } = await plain
    .paddock(['run', write({ idle: cases.idle }), '--allow-effects', 'external'])
    .finally(plain.stop);
  expect(stdout).toMatch(/no_device[^]*isolated/);
});

test("a review waits for a person, whose answers are added beside the report, and a model's finding decides nothing", async () => {
  judged = [];
  const ran = await run({
    asks: {
      criteria: { a: 'A' },
      steps: [{ review: 'Is it clear?', judge: true, covers: 'a' }, holds, { review: 'Please invent', judge: true }],
    },
  });
  const doubted = await run({
    dirty: { steps: [{ review: 'Is it clear?' }], teardown: [fails] },
    broken: { steps: [{ review: 'Is it?' }, fails] },
  });
  expect({ ...ran.outcomes, ...doubted.outcomes }).toEqual({
    asks: 'unverified needs_review',
    dirty: 'unverified cleanup_failed',
    broken: 'failed not_found',
  });
  expect(judged.map(({ authorization }) => authorization)).toEqual(['Bearer k', 'Bearer k']);

  const [second, first, ...others] = (await farm.api.call('GET /v1/reviews', { query: { state: 'open' } })).items;
  expect(others).toEqual([]);
  expect(first!.finding!.citations.map(({ sha256 }) => sha256)).toEqual(first!.evidence.map(({ sha256 }) => sha256));
  expect(second!.finding).toBeUndefined();
  expect(named(ran, 'asks').attempts[0]!.steps[2]!.output!.warnings![0]).toMatch(/not in the evidence/);

  const link = await farm.api.call('POST /v1/links', { body: {} });
  const session = await nodeApi({ url: farm.url, token: link.url.split('/').at(-1)! }).call('POST /v1/sessions', {});
  const person = nodeApi({ url: farm.url, token: session.token });
  const decide = (id: string, answer: 'yes' | 'no', api = person): Promise<unknown> =>
    api.call('POST /v1/reviews/:id/decisions', { params: { id }, body: { answer } });
  const status = async (): Promise<number | null> => (await farm.paddock(['review', ran.report.job!])).status;
  await expect(decide(first!.id, 'yes', farm.api)).rejects.toMatchObject({ status: 403 });
  await decide(first!.id, 'yes');
  expect(await status()).toBe(3);
  await decide(second!.id, 'no');
  expect(await status()).toBe(1);
  expect(await decide(second!.id, 'yes')).toMatchObject({ decisions: [{ answer: 'no' }, { answer: 'yes' }] });
  expect(await status()).toBe(0);
  expect(await farm.api.call('GET /v1/jobs/:id/report.json', { params: { id: ran.report.job! } })).toEqual(ran.report);
});

test('a flow of the catalog is only declared until its very text has passed', async () => {
  const passed = async (...words: string[]): Promise<string[]> => {
    const { items } = JSON.parse((await farm.paddock(['catalog', ...words, '--json'])).stdout);
    return items.map(
      ({ name, passed }: { name: string; passed: { platform: string }[] }) =>
        `${name}:${passed.map(({ platform }) => platform)}`,
    );
  };
  expect(await passed()).toEqual(['approval:', 'choose-file:', 'open-file-gtk:', 'sign-in:']);
  writeFileSync(join(farm.folder, 'note.txt'), 'note');
  const approval = { BUTTON: 'Hit', LEDGER: `${site.url}/ledger?flows`, TOOL: 'hit', TIMES: 1 };
  const steps = [
    { use: 'sign-in', with: { USER: 'rider', PASSWORD: 'hay', SIGNED_IN: 'Welcome' } },
    { use: 'choose-file', with: { FILE: 'note.txt', SHOWS: 'note.txt' } },
    { use: 'approval', with: approval, covers: 'once' },
  ];
  expect((await run({ flows: { criteria: { once: 'It ran once' }, steps } })).outcomes).toEqual({ flows: 'passed' });
  expect(await passed('LOGIN')).toEqual(['sign-in:web']);

  const viaMcp = await fetch(`${farm.url}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${farm.token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'catalog', arguments: { words: 'login' } },
    }),
  });
  expect((await viaMcp.json()).result.content[0].text).toMatch(/^Passed on this farm\n {2}sign-in/);

  const own = join(farm.folder, 'catalog/approval.flow.yaml');
  mkdirSync(dirname(own));
  writeFileSync(
    own,
    readFileSync(packageFile('catalog/approval.flow.yaml'), 'utf8').replace('equals: true', 'equals: 1'),
  );
  expect((await farm.paddock(['catalog'])).stdout).toMatch(
    /^Passed on[^]*choose-file[^]*sign-in[^]*Only declared\n {2}approval/,
  );
  await expect(
    run({ wrong: { target: { platform: 'terminal', command: ['sh'] }, steps: [steps[1]] } }),
  ).rejects.toThrow('the flow is for web');
});

test('a Playwright Test project runs in shards on leased browsers, and its tests become cases', async () => {
  const project = join(farm.folder, 'playwright');
  cpSync(packageFile('examples/playwright'), project, { recursive: true });
  writeFileSync(
    join(project, 'tests/wrong.spec.js'),
    `const { test, expect } = require('@playwright/test');
    test('is wrong', async ({ page }) => { await page.goto('./'); expect(await page.title()).toBe('Other'); });
    test.skip('waits', () => {});`,
  );
  // The example installs Playwright Test. Here it is the one that is at hand.
  const { steps, ...suite } = parse(readFileSync(join(project, 'suite.yaml'), 'utf8'));
  const command = [process.execPath, packageFile('node_modules/@playwright/test/cli.js'), ...steps[0].run.slice(2)];
  const step = { ...steps[0], run: command, prepare: [], env: { NODE_PATH: packageFile('node_modules') } };
  writeFileSync(
    join(project, 'suite.yaml'),
    JSON.stringify({ ...suite, target: { platform: 'web', serve: packageFile('examples/app') }, steps: [step] }),
  );

  const ran = await runPath(join(project, 'suite.yaml'));
  expect([ran.status, ran.outcomes]).toEqual([
    1,
    {
      'Playwright [shard 1/2]': 'passed',
      'Playwright [shard 2/2]': 'failed mismatch',
      'Playwright › tests/booking.spec.js › books a lesson': 'passed',
      'Playwright › tests/booking.spec.js › asks for the rider': 'passed',
      'Playwright › tests/booking.spec.js › books a horse only once': 'passed',
      'Playwright › tests/wrong.spec.js › is wrong': 'failed mismatch',
    },
  ]);
  expect(ran.stdout).toMatch(/^2 \| Running 3 tests/m);
  expect(ran.stdout).toContain('2 | Skipped, so not checked (1): tests/wrong.spec.js › waits');
  const [wrong] = named(ran, 'Playwright › tests/wrong.spec.js › is wrong').attempts;
  expect(wrong!.steps[0]!.reason).toContain('Riding lessons');
  expect(wrong!.evidence.map(({ name }) => name)).toContainEqual(expect.stringMatching(/test-failed-1\.png$/));
  expect((await farm.paddock(['verify', ran.out])).status).toBe(0);
});

test('a Selenium script finds the leased browser by itself, and later steps see what it did', async () => {
  const script = `const { Builder, By } = require('selenium-webdriver');
    (async () => {
      const driver = await new Builder().forBrowser('chrome').build();
      await driver.get(process.env.PADDOCK_PAGE_URL + '-driven');
      await driver.findElement(By.css('button')).click();
      await driver.quit();
      fs.writeFileSync('r.xml', '<testsuite><testcase name="signs in"/></testsuite>');
    })();`;
  const step = { run: node(script), env: { NODE_PATH: packageFile('node_modules') }, junit: 'r.xml', timeout: '30s' };
  const after = [{ expect: { url: `${site.url}/?selenium-driven` } }, { expect: 'Welcome' }];
  const { outcomes } = await run({ selenium: { expose: 'webdriver', steps: [step, ...after] } });
  expect(outcomes).toEqual({ selenium: 'passed', 'selenium › signs in': 'passed' });
});

test("a runner's test that passes when its shard is retried is flaky, and a rerun repeats only shards", async () => {
  const script = `const [, marker, shard] = process.argv, isFirst = !fs.existsSync(marker + shard); fs.writeFileSync(marker + shard, '');
    const bad = '<testcase name="t' + shard + '"><failure/></testcase>', good = '<testcase name="t' + shard + '"/>';
    if (shard !== '3') fs.writeFileSync('r.xml', '<testsuite>' + good + (isFirst || shard === '2' ? bad : good) + '</testsuite>');`;
  const step = { run: [...node(script), join(farm.folder, 'tried'), '${SHARD}'], junit: 'r.xml' };
  const { report } = await run({ own: { shards: 3, steps: [step] } }, '--retries', '1');
  const lines = report.cases.map(
    ({ name, verdict, flaky, attempts }) => `${name}: ${flaky ? 'flaky' : verdict} ${attempts.length}`,
  );
  expect(lines.sort()).toEqual([
    'own [shard 1/3]: flaky 2',
    'own [shard 2/3]: failed 2',
    'own [shard 3/3]: unverified 1',
    'own › t1 #2: flaky 2',
    'own › t1: passed 2',
    'own › t2 #2: failed 2',
    'own › t2: passed 2',
  ]);
  const again = JSON.parse((await farm.paddock(['jobs', 'rerun', report.job!, '--json'])).stdout) as Report;
  expect(again.cases.map(({ name }) => name)).toEqual([
    'own [shard 2/3]',
    'own [shard 3/3]',
    'own › t2',
    'own › t2 #2',
  ]);

  const { token } = await farm.api.call('POST /v1/tokens', { body: { name: 'plain', role: 'run' } });
  const refused = await farm.paddock(['run', write({ own: { shards: 1, steps: [step] } })], {
    env: { PADDOCK_TOKEN: token },
  });
  expect(refused.stderr).toContain('needs a permission');
});
