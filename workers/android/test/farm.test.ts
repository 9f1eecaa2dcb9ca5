import { openSocket } from '@paddock/client/node-api';
import { sha256 } from '@paddock/system';
import { eventually, startFarm, type TestFarm } from '@paddock/testing';
import { AdbServer, type SimulatedAndroid } from '@paddock/testing/phones/android/index';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FULL_RESET, SHOP, writeApks } from './rig';

let adb: AdbServer, farm: TestFarm, phones: SimulatedAndroid[];
beforeAll(async () => {
  adb = await AdbServer.start();
  phones = [await adb.plug(), await adb.plug()];
  farm = await startFarm({
    platforms: ['android'],
    settings: { android: { server: { port: adb.port }, ...FULL_RESET } },
  });
  writeApks(farm.folder);
});
afterAll(() => farm.stop().finally(() => adb.stop()));

async function run(steps: object[], target = {}, more = {}) {
  const testCase = {
    name: 'Shop',
    target: { platform: 'android', app: 'shop.apk', api: 34, ...target },
    steps,
    ...more,
  };
  writeFileSync(join(farm.folder, 'shop.json'), JSON.stringify(testCase));
  const { status, stderr } = await farm.paddock(['run', 'shop.json', '--out', 'out']);
  if (status === 2) throw new Error(stderr);
  const text = readFileSync(join(farm.folder, 'out', 'report.json'), 'utf8');
  return { status, text, ...JSON.parse(text).cases[0] };
}
const states = async (): Promise<string[]> =>
  (await farm.api.call('GET /v1/devices', {})).items.map(({ state }) => state).sort();

test('a case passes on an uploaded app, and the report names its hash', async () => {
  const { status, text } = await run([{ click: 'Add' }, { expect: 'Count: 1' }], { minBattery: 75 });
  expect(status).toBe(0);
  expect(text).toContain(sha256(readFileSync(join(farm.folder, 'shop.apk'))));
  expect(phones.some(({ apps }) => apps.has(SHOP))).toBe(false);
});

test('a crash fails with its evidence, whose tree can be inspected', async () => {
  const { status, code, attempts } = await run([{ click: 'Crash' }, { expect: 'Count: 0', visible: false }]);
  expect([status, code]).toEqual([1, 'crashed']);
  const pathOf = (kind: string): string => join('out', attempts[0].evidence.find((it) => it.kind === kind).path);
  expect(readFileSync(join(farm.folder, pathOf('crash')), 'utf8')).toContain('IllegalStateException');
  expect(await farm.paddock(['inspect', pathOf('tree')])).toMatchObject({ status: 0, stdout: 'text "Home" [e1]\n' });
  const found = await farm.paddock(['inspect', pathOf('tree'), '--find', '{ text: Homer }']);
  expect(found).toMatchObject({ status: 1, stdout: expect.stringMatching(/closest:\n.*"Home"/) });
  expect(await farm.paddock(['inspect', 'shop.json'])).toMatchObject({ status: 2 });
});

test("a lease is watched, taken over, and reached with the holder's own adb", async () => {
  const holder = await AdbServer.start();
  const key = readFileSync(join(holder.home.path, '.android', 'adbkey.pub'), 'utf8');
  const acquired = await farm.paddock([
    'lease',
    'acquire',
    'android',
    'app=shop.apk',
    `adbKey=${key}`,
    '--expose',
    'adb',
  ]);
  expect(acquired).toMatchObject({ status: 0, stderr: expect.stringMatching(/^adb: /m) });
  const params = { id: acquired.stdout.trim() };
  const socket = await openSocket(farm.api, 'GET /v1/leases/:id/frames', { params });
  let frames = 0;
  socket.on('message', (_, isBinary) => (frames += Number(isBinary)));
  await eventually(() => frames > 0);

  const address = /adb: (\S+)/.exec(acquired.stderr)![1]!;
  await holder.adb('connect', address);
  await holder.adb('-s', address, 'shell', 'input', 'tap', '10', '60');
  await farm.api.call('POST /v1/leases/:id/control', { params, body: {} });
  const steps = [{ click: { point: { x: 10, y: 60 } } }, { expect: 'Count: 2' }];
  const { results } = await farm.api.call('POST /v1/leases/:id/input', { params, body: { steps } });
  expect(results).toMatchObject([{ status: 'passed' }, { status: 'passed' }]);
  await eventually(() => frames > 1);
  socket.terminate();
  await farm.paddock(['lease', 'release', params.id]);
  await holder.stop();
});

test('a runner reaches the phone with its own adb', async () => {
  const holder = await AdbServer.start();
  const adbKey = readFileSync(join(holder.home.path, '.android', 'adbkey.pub'), 'utf8');
  const script = `adb connect "$PADDOCK_ADB_URL" && adb wait-for-device && adb shell input tap 10 60 &&
    echo '<testsuite><testcase name="taps"/></testsuite>' > report.xml`;
  const env = { ANDROID_ADB_SERVER_PORT: String(holder.port) };
  const steps = [{ run: ['sh', '-c', script], env, junit: 'report.xml', timeout: '30s' }, { expect: 'Count: 1' }];
  const { text } = await run(steps, { adbKey }, { expose: 'adb' }).finally(() => holder.stop());
  expect(JSON.parse(text).cases.map(({ name, verdict, reason }) => [name, reason ?? verdict])).toEqual([
    ['Shop', 'passed'],
    ['Shop › taps', 'passed'],
  ]);
});

test('a phone that cannot be reset is quarantined until it can be', async () => {
  for (const phone of phones) phone.refusesUninstall = true;
  const { verdict, attempts } = await run([{ expect: 'Count: 0' }]);
  expect(verdict).not.toBe('passed');
  await eventually(async () => String(await states()) === 'free,quarantined');
  for (const phone of phones) phone.refusesUninstall = false;
  const { id } = (await farm.api.call('GET /v1/devices', {})).items.find(({ state }) => state === 'quarantined')!;
  expect([attempts.length, (await farm.paddock(['devices', 'restore', id])).status]).toEqual([1, 0]);
  await eventually(async () => String(await states()) === 'free,free');
});

test('a case whose phone is unplugged moves to the other', async () => {
  const running = run([{ click: 'Add' }, { expect: 'Link: demo://go', timeout: '50s' }]);
  const [first, second] = await (async () => {
    await eventually(() => phones.some(({ front }) => front?.views(1)[0]!.text === 'Count: 1'));
    return phones.toSorted((a, b) => Number(!a.front) - Number(!b.front));
  })();
  first!.unplug();
  await eventually(() => second!.front);
  second!.front!.link = 'demo://go';
  const { verdict, attempts } = await running;
  expect(attempts).toMatchObject([{ verdict: 'blocked', code: 'device_lost' }, { verdict: 'passed' }]);
  expect(verdict).toBe('passed');
});
