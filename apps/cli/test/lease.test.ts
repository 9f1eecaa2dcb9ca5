import { startFarm, type TestFarm } from '@paddock/testing/farm';
import { eventually } from '@paddock/testing/waiting';
import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSite, visiting } from './site';

let farm: TestFarm;
let site: Awaited<ReturnType<typeof startSite>>;
beforeAll(
  async () =>
    void ([farm, site] = await Promise.all([startFarm({ slots: 1, platforms: ['web', 'terminal'] }), startSite()])),
);
afterAll(() => Promise.all([farm.stop(), site.stop()]));

const lease = (...args: string[]) => farm.paddock(['lease', ...args]);
const hasTunnel = (id: string) => execFileSync('ps', ['-A', '-ww', '-o', 'args=']).includes(`lease tunnel ${id}`);
const acquire = async (...args: string[]) => (await lease('acquire', ...args)).stdout.trim();

test('exploring a step at a time gives a case that passes', async () => {
  const id = await acquire(`${site.url}/explored`);
  const [, ref] = /textbox.*\[(e\d+)\]|\[(e\d+)\].*textbox/
    .exec((await lease('step', id, 'snapshot')).stdout)!
    .filter(Boolean);
  expect(await lease('step', id, 'fill', JSON.stringify({ ref }), 'with=007')).toMatchObject({ status: 0 });
  const checked = await farm.paddock(['lease', 'step', id, '-'], {
    input: '- { expect: { label: Code }, value: 007 }',
  });
  expect(checked).toMatchObject({ status: 0, stdout: expect.stringMatching(/^passed/) });

  expect((await lease('step', id, 'screenshot', '--image', 'shot.png')).status).toBe(0);
  expect(statSync(join(farm.folder, 'shot.png')).mode & 0o777).toBe(0o600);
  expect((await lease('step', id, 'screenshot', '--image', 'shot.png')).status).toBe(2);
  expect(await lease('step', id, 'clik', 'A')).toMatchObject({ status: 2, stderr: expect.stringContaining('"click"') });
  expect((await lease('list')).stdout).toContain(id);
  expect((await lease('release', id)).stdout).toContain('ended: passed');
  expect((await lease('step', id, 'snapshot')).status).toBe(3);

  await lease('export', id, '--out', 'new/explored.yaml');
  expect(await farm.paddock(['run', 'new'])).toMatchObject({ status: 0 });
});

test('a program follows its platform, and a locator may be YAML where text may not', async () => {
  const id = await acquire('terminal', 'env={"A":"b=c"}', '--', 'sh', '-c', 'echo $A; cat', 'NAME=d');
  expect((await lease('step', id, 'type', '{ e: f }')).status).toBe(0);
  expect((await lease('step', id, 'expect', '{ role: row, nth: 0 }', 'text=b=c')).status).toBe(0);
  expect((await lease('step', id, '{ expect: "{ e: f }" }')).status).toBe(0);
  await lease('release', id);
});

test.each([
  ['localhost:3000', 'as in http://localhost:3000'],
  ['termnal', 'did you mean "terminal"'],
])('the target %s is refused with what was meant', async (target, hint) => {
  expect(await lease('acquire', target)).toMatchObject({ status: 2, stderr: expect.stringContaining(hint) });
});

test('a request says why it waits, and leaves the queue when it gives up', async () => {
  const id = await acquire('web');
  const second = await lease('acquire', 'web', '--wait', '1500ms');
  expect(second).toMatchObject({ status: 3, stderr: expect.stringMatching(/Waiting in place 1: .*held/) });
  expect((await farm.api.call('GET /v1/leases')).items.map((each) => each.id)).toEqual([id]);
  writeFileSync(join(farm.folder, 'queued.json'), JSON.stringify(visiting(site.url, '/queued')));
  const queued = await farm.spawn(['run', 'queued.json']);
  await queued.printed(/Waiting: .*held/);
  await lease('release', id);
  expect((await queued.done).status).toBe(0);
});

test("a failure, the panel's too, is in the exit status and the report", async () => {
  const id = await acquire(`${site.url}/failing`, '--tunnel', String(site.port));
  expect((await lease('step', id, 'expect', '/failing')).status).toBe(0);
  const panel = await farm.paddock(['hud', 'step', 'Totals add up', '--status', 'failed']);
  expect(panel.stdout).toMatch(/failed +Totals add up/);
  expect((await lease('step', id, 'expect', 'Absent', 'timeout=100ms')).status).toBe(1);
  expect(hasTunnel(id)).toBe(true);
  await lease('release', id);
  await eventually(() => !hasTunnel(id));
  expect(await lease('report', id)).toMatchObject({ status: 1, stdout: expect.stringContaining('Totals add up') });
});
