import type { Report } from '@paddock/contracts';
import { packageFile } from '@paddock/system';
import { startFarm, type TestFarm } from '@paddock/testing/farm';
import { folderWith } from '@paddock/testing/scratch';
import { eventually } from '@paddock/testing/waiting';
import { once } from 'node:events';
import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { FAILS, startSite, visiting, WAITS } from './site';

let farm: TestFarm;
let site: Awaited<ReturnType<typeof startSite>>;
beforeAll(async () => void ([farm, site] = await Promise.all([startFarm(), startSite()])));
afterAll(() => Promise.all([farm.stop(), site.stop()]));

const page = (path: string, more?: object) => visiting(site.url, path, more);
const suite = (...cases: object[]) => folderWith(farm.folder, { 'cases.json': cases, 'paddock.yaml': '' });
async function run(cwd: string, args: string[] = [], env = {}) {
  const outcome = await farm.paddock(['run', '--json', ...args], { cwd, env });
  const report: Report = JSON.parse(outcome.stdout);
  return { ...outcome, report, verdicts: report.cases?.map(({ name, verdict, code }) => `${name} ${code ?? verdict}`) };
}
const jobOf = (id: string) => farm.api.call('GET /v1/jobs/:id', { params: { id } });

test('the examples pass, and leave a whole report', async () => {
  const { status, stdout } = await farm.paddock(['run', packageFile('examples'), '--out', 'examples-report']);
  expect(stdout).toMatch(/^passed +Cancelling frees the horse/m);
  expect(status).toBe(0);
  expect((await farm.paddock(['verify', 'examples-report'])).status).toBe(0);
});

test('TodoMVC gets the right verdicts', async () => {
  const add = [{ fill: { placeholder: 'What needs to be done?' }, with: 'Buy milk' }, { press: 'Enter' }];
  const cwd = folderWith(farm.folder, {
    'paddock.yaml': {
      target: { platform: 'web', serve: packageFile('node_modules/todomvc/examples/vanillajs') },
      setup: add,
    },
    'todo.yaml': `name: Completed
steps:
  - click: { role: checkbox, within: { role: listitem, contains: Buy milk } }
  - click: Active
  - { expect: { css: "#todo-count" }, text: 0 items left }
  - { expect: Buy milk, visible: false }
---
name: Miscounted
steps: [{ expect: { css: "#todo-count" }, text: 2 items left, timeout: 500ms }]
---
name: Unchecked
steps: [{ click: Active }]
---
name: Vague
steps: [{ click: { role: link } }]`,
  });
  const { status, verdicts } = await run(cwd);
  expect(verdicts).toEqual(['Completed passed', 'Miscounted mismatch', 'Unchecked nothing_checked', 'Vague ambiguous']);
  expect(status).toBe(1);
});

test('what proves nothing exits with 3, and invalid input with 2 before anything runs', async () => {
  const phone = { target: { platform: 'web', pool: 'nowhere' } };
  expect(await run(suite(page('/a'), page('/b', phone)))).toMatchObject({
    status: 3,
    verdicts: ['/a passed', '/b no_device'],
  });

  const cwd = folderWith(farm.folder, { 'good.json': page('/unvisited'), 'bad.yaml': 'name: A\nstepz: []' });
  const { status, stderr } = await run(cwd, ['.', '--github'], { GITHUB_WORKSPACE: cwd });
  expect(stderr).toMatch(/^bad\.yaml:2: .*did you mean "steps"/m);
  expect(stderr).toContain('::error file=bad.yaml,line=2,');
  expect(status).toBe(2);
  expect(site.visits).not.toContain('/unvisited');
  expect((await farm.paddock(['run', 'good.json', '--retries', 'x'], { cwd })).status).toBe(2);
  expect((await run(cwd, ['good.json'], { PADDOCK_TOKEN: 'wrong' })).status).toBe(3);
});

test('--failed runs only what did not pass', async () => {
  const matrix = { data: [{ PAGE: '/steady' }, { PAGE: '/flaky-row' }] };
  const cwd = suite(page('${PAGE}', { matrix, steps: [{ expect: '${PAGE}', timeout: '1s' }] }));
  expect((await run(cwd)).verdicts).toEqual(['/steady passed', '/flaky-row not_found']);
  expect(await run(cwd, ['--failed'])).toMatchObject({ status: 0, verdicts: ['/flaky-row passed'] });
  expect(await run(cwd, ['--failed'])).toMatchObject({ status: 2, stderr: expect.stringContaining('nothing to run') });
});

test('a flaky pass can fail the build, and GitHub is told of it', async () => {
  const flaky = (path: string) => suite(page(path, { name: 'a,b:\n::c', steps: [{ expect: path, timeout: '1s' }] }));
  expect((await run(flaky('/flaky-1'), ['--retries', '1'])).status).toBe(0);
  const cwd = flaky('/flaky-2');
  const env = { GITHUB_WORKSPACE: cwd, GITHUB_STEP_SUMMARY: join(cwd, 'summary'), GITHUB_OUTPUT: join(cwd, 'output') };
  const { status, stderr, report } = await run(cwd, ['--retries', '1', '--fail-on-flaky', '--github'], env);
  expect(status).toBe(1);
  expect(stderr.match(/^::.*/gm)).toEqual([
    expect.stringMatching(/^::warning file=cases\.json,line=1,title=flaky%3A a%2Cb%3A%0A[^:]*::No visible node/),
  ]);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toContain('flaky');
  expect(readFileSync(env.GITHUB_OUTPUT, 'utf8')).toBe(`verdict=passed\njob=${report.job}\n`);
});

test('--fail-fast cancels the rest', async () => {
  const { status, verdicts } = await run(suite(page('/first', FAILS), page('/second', WAITS)), ['--fail-fast']);
  expect([status, verdicts]).toEqual([1, ['/first mismatch', '/second cancelled']]);
});

test('`device: every` runs a case once on each', async () => {
  const { items } = await farm.api.call('GET /v1/devices');
  const { report } = await run(suite(page('/each', { matrix: { device: 'every' } })));
  expect(report.cases.map(({ name, verdict, attempts }) => [name, verdict, attempts[0]!.device])).toEqual(
    items.map(({ name }) => [`/each @${name}`, 'passed', name]),
  );
});

test("a detached job has the pipeline's commit and branch, and `jobs wait` gives its verdict", async () => {
  const cwd = suite(page('/detached', FAILS));
  const env = { GITHUB_SHA: 'abc123', GITHUB_HEAD_REF: 'topic' };
  const id = (await farm.paddock(['run', '--detach'], { cwd, env })).stdout.trim();
  const { status, stdout } = await farm.paddock(['jobs', 'wait', id, '--out', 'waited'], { cwd });
  expect([status, stdout]).toEqual([1, expect.stringContaining('Observed: "/detached"')]);
  expect(existsSync(join(cwd, 'waited/complete.json'))).toBe(true);
  expect(await jobOf(id)).toMatchObject({ commit: 'abc123', branch: 'topic' });
});

test('a build that is older than its sources is blocked, and not run', async () => {
  const target = { platform: 'web', serve: 'dist', sources: ['src'], build: 'dist' };
  const cwd = folderWith(farm.folder, {
    'paddock.yaml': { target },
    'src/a.ts': '',
    'dist/index.html': 'Built',
    'cases/a.json': { name: 'A', steps: [{ expect: 'Built' }] },
  });
  utimesSync(join(cwd, 'dist/index.html'), 1, 1);
  expect(await run(cwd)).toMatchObject({ status: 3, verdicts: ['A stale_build'] });
  writeFileSync(join(cwd, 'dist/index.html'), 'Built');
  expect(await run(cwd)).toMatchObject({ status: 0 });
});

test('Ctrl-C cancels the job and still writes its report', async () => {
  const cwd = suite(page('/interrupted', WAITS));
  const running = await farm.spawn(['run'], { cwd });
  const [id] = await running.printed(/job_\w+/);
  running.child.kill('SIGINT');
  expect((await running.done).status).toBe(3);
  expect((await jobOf(id)).state).toBe('cancelled');
  expect(readFileSync(join(cwd, 'paddock-report/report.json'), 'utf8')).toContain('"cancelled"');
});

test('answers that are lost on the way make no second job, and lose no case', async () => {
  const toDrop = [/"id":"job_/, /"type":"case"/];
  const proxy = createServer((client) => {
    const upstream = connect(Number(new URL(farm.url).port), '127.0.0.1');
    for (const side of [client, upstream])
      side.on('error', () => {}).on('close', () => [client.destroy(), upstream.destroy()]);
    client.pipe(upstream);
    upstream.on('data', (chunk) =>
      toDrop[0]?.test(String(chunk)) ? toDrop.shift() && client.destroy() : client.write(chunk),
    );
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const env = { PADDOCK_URL: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  const { status, stderr } = await run(suite(page('/once-1'), page('/once-2')), ['--name', 'dropped'], env);
  proxy.close();
  expect([status, toDrop]).toEqual([0, []]);
  expect(stderr.match(/^passed +\/once/gm)).toHaveLength(2);
  expect((await farm.api.call('GET /v1/jobs', { query: { search: 'dropped' } })).items).toHaveLength(1);
});

test('--watch runs again what changed, and outlives a mistake', async () => {
  const served = {
    name: 'Served',
    target: { platform: 'web', serve: '../app' },
    steps: [{ expect: 'Two', timeout: '500ms' }],
  };
  const cwd = folderWith(farm.folder, {
    'cases/a.json': served,
    'cases/b.json': page('/watched'),
    'app/index.html': 'One',
  });
  const watching = await farm.spawn(['run', 'cases', '--watch'], { cwd });
  await watching.printed(/1 failed, 1 passed/);
  writeFileSync(join(cwd, 'app/index.html'), 'Two');
  await watching.printed(/^1 passed/m);
  expect(site.visits.filter((path) => path === '/watched')).toHaveLength(1);
  writeFileSync(join(cwd, 'cases/b.json'), '{ "steps": ');
  await eventually(() => watching.output.stderr.includes('cases/b.json:1'));
  writeFileSync(join(cwd, 'cases/b.json'), JSON.stringify(page('/mended')));
  await watching.printed(/^2 passed/m);
  watching.child.kill('SIGINT');
  expect((await watching.done).status).toBe(0);
});

test('`init` makes a project that is valid and passes, and overwrites nothing', async () => {
  const cwd = folderWith(farm.folder, {});
  expect((await farm.paddock(['init', '--url', site.url], { cwd })).status).toBe(0);
  expect((await farm.paddock(['validate'], { cwd })).stdout).toBe('1 case is valid\n');
  expect((await run(cwd)).status).toBe(0);
  expect((await farm.paddock(['init'], { cwd })).status).toBe(2);
  expect(readFileSync(join(cwd, 'paddock.yaml'), 'utf8')).toContain(site.url);
});

test('a case that no device can serve says where to look', async () => {
  const cwd = folderWith(farm.folder, {
    'a.json': { name: 'A', target: { platform: 'macos', command: ['a'] }, steps: [{ expect: 'A' }] },
  });
  const outcome = await farm.paddock(['run', 'a.json'], { cwd });
  expect(outcome).toMatchObject({ status: 3, stdout: expect.stringMatching(/no_device[^]*"paddock doctor"/) });
});
