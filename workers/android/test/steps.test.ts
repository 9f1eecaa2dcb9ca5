import { Progress, type Frame } from '@paddock/engine';
import { DEMO_APP, SIZES_LINK } from '@paddock/testing/phones/android/index';
import { eventually } from '@paddock/testing/waiting';
import fc from 'fast-check';
import { briefly, SHOP, useRig } from './rig';

const start = useRig();
const field = { role: 'textbox' };
const lastOf = async (target, ...steps) => (await target.run(steps)).at(-1);

describe.each(['always', 'never'])('with UiAutomator2 %s', (uiautomator2) => {
  test('text reaches the field as it was written, whatever a shell would make of it', async () => {
    const target = await (await start({ uiautomator2 })).open();
    const awkward = ['a\'b; echo $HOME `id` && "c" #d', '100%s %%s \\n', '-n *'];
    for (const text of [...awkward, ...fc.sample(fc.stringMatching(/^[!-#%-~]{1,12}$/), { seed: 6, numRuns: 8 })]) {
      await target.pass({ fill: field, with: text }, { expect: field, value: text });
      await target.pass({ type: text }, { expect: field, value: text + text });
    }
    await target.pass({ fill: field, with: '' }, { expect: field, value: '' });
  });

  test('a list is scrolled to a row, and keys and links arrive', async () => {
    const { open, phone } = await start({ uiautomator2 });
    const target = await open({ url: "demo://cart?a=1&b='2'" });
    await target.pass({ expect: "Link: demo://cart?a=1&b='2'" });
    await target.pass({ scroll: 'down', in: { role: 'list' }, until: 'Row 12', timeout: '30s' }, { expect: 'Row 12' });
    await target.pass({ press: 'Control+A' }, { back: {} }, { expect: { foreground: 'com.android.launcher3' } });
    expect(phone.inputs.slice(-2)).toEqual([
      uiautomator2 === 'never' ? 'keycombination 113 29' : 'key 29 with 4096',
      'key 4',
    ]);
    await target.pass({ launchApp: {} }, { expect: 'Row 12' });
    expect(await lastOf(target, { open: 'other://x' })).toMatchObject({ code: 'launch_failed' });
  });

  test('an option is chosen from the list that opens, and not from one that was there', async () => {
    const target = await (await start({ uiautomator2 })).open({ url: SIZES_LINK });
    const size = { testId: 'size' };
    for (const option of ['Medium', 'Large'])
      await target.pass({ select: size, with: option }, { expect: size, text: option });
    expect(await lastOf(target, { select: size, with: ['Small', 'Large'] })).toMatchObject({ code: 'unsupported' });
    expect(await lastOf(target, { select: size, with: 'Huge' })).toMatchObject({ status: 'failed', code: 'disabled' });
  });

  test.each(['ERROR: could not get idle state.\n', ''])('a dump that fails with %j proves no absence', async (text) => {
    const { open, phone } = await start({ uiautomator2 });
    const target = await open();
    await target.pass({ expect: 'Count: 0' });
    phone.dumpFailure = text;
    for (const step of [{ expect: 'Count: 0' }, { expect: 'Nothing', visible: false }])
      expect(await lastOf(target, { ...step, ...briefly })).toMatchObject({
        status: 'unverified',
        code: 'read_failed',
      });
    phone.dumpFailure = undefined;
    await target.pass({ expect: 'Count: 0' });
  });

  test('frames follow the screen', async () => {
    const target = await (await start({ uiautomator2 })).open();
    const frames: Frame[] = [];
    const stop = target.surface.stream!((frame) => frames.push(frame));
    await eventually(() => frames.length === 1);
    await target.pass({ click: 'Add' });
    await eventually(() => frames.length === 2);
    stop();
    expect(frames[1]).toMatchObject(
      uiautomator2 === 'never' ? { format: 'png', width: 360, scale: 1 } : { format: 'jpeg', width: 180, scale: 0.5 },
    );
  });
});

test('gestures and Unicode go through the server, which is started again if it dies', async () => {
  const { open, phone } = await start({ uiautomator2: 'always' });
  const target = await open();
  await target.pass({ longPress: 'Add' }, { doubleClick: 'Add' }, { drag: 'Add', to: 'Save' }, { pinch: 'open' });
  expect(phone.inputs).toEqual(['hold 180,60', 'tap 180,60', 'tap 180,60', 'drag to 180,420', '2 fingers']);
  phone.instrumentation!.abort();
  await target.pass({ expect: 'Count: 2', timeout: '30s' });
  await target.pass({ fill: field, with: 'a' }, { type: '马' }, { expect: field, value: 'a马' });
  await target.close();
  expect(phone.isServing).toBe(false);
});

test('the server is installed once, from its real packages', async () => {
  const { open, phone } = await start({ uiautomator2: 'always' }, {}, true);
  for (let lease = 0; lease < 2; lease++) await (await open()).close();
  expect(phone.services.filter((name) => name.includes('install-commit'))).toHaveLength(2);
});

test('where the server cannot run, the slow path says so and refuses what it cannot do', async () => {
  const { open, phone } = await start();
  phone.properties['ro.build.version.sdk'] = '25';
  const target = await open();
  expect(target.surface.notices!()).toEqual([expect.stringMatching(/API level 26.*slower/)]);
  for (const step of [{ fill: field, with: '马' }, { pinch: 'open' }, { doubleClick: 'Add' }, { press: 'Control+A' }])
    expect(await lastOf(target, step)).toMatchObject({ status: 'blocked', code: 'unsupported' });
  expect(phone.inputs).toEqual([]);
  phone.refusesInput = true;
  expect(await lastOf(target, { click: 'Add' })).toMatchObject({ code: 'forbidden' });
});

test.each([
  ['Crash', /crashed: java.lang.IllegalStateException, Boom/, /Main.kt:7/],
  ['Freeze', /stopped responding \(ANR\): Input dispatching/, /ANR in/],
])(
  '"%s" fails the case even where the log is late, and the next holder is not blamed',
  async (button, reason, report) => {
    const { open } = await start({}, { logStalls: true });
    const target = await open();
    const result = await lastOf(target, { click: button }, { expect: 'Count: 0', visible: false });
    expect(result).toMatchObject({ status: 'failed', code: 'crashed', reason: expect.stringMatching(reason) });
    const evidence = await target.surface.evidence!(new Progress(20_000), {} as never);
    expect(evidence.find(({ kind }) => kind === 'crash')!.data).toMatch(report);
    await target.pass({ launchApp: {} }, { expect: 'Count: 0' });
    await target.close();
    await (await open()).pass({ back: {} }, { expect: 'Home' });
  },
);

test("the log holds the app's lines of this lease, and no others", async () => {
  const { open, phone } = await start();
  phone.log('Demo', `${DEMO_APP} said this to an earlier holder`);
  const target = await open();
  phone.log('Mail', 'a line of another app');
  await target.pass({ click: 'Add' });
  const log = async (): Promise<string> => (await target.pass({ logs: {} })).output!.text!;
  await eventually(async () => (await log()).includes('added 1'));
  expect(await log()).toContain('started');
  expect(await log()).not.toMatch(/earlier holder|another app/);
});

test('an app is installed with its splits, and what goes wrong is named', async () => {
  const { open, phone } = await start();
  const target = await open({ app: 'shop.apk', splits: ['shop-de.apk'], permissions: { all: 'allow' } });
  expect(phone.apps.get(SHOP)).toMatchObject({ parts: 2, granted: new Set(['android.permission.CAMERA']) });
  await target.pass({ expect: { foreground: SHOP } });
  expect(await lastOf(target, { appPermissions: { READ_SMS: 'allow' } })).toMatchObject({ code: 'invalid' });
  await target.close();

  await expect(open({ app: 'notes.apk' })).rejects.toMatchObject({ code: 'invalid' });
  await expect(open({ app: 'com.example.absent' })).rejects.toThrow(/not installed/);
  await expect(open({ app: '--user' })).rejects.toMatchObject({ code: 'invalid' });
  await expect(open({ activity: '.Absent' })).rejects.toThrow(/does not exist/);
  phone.installFailure = 'INSTALL_FAILED_OLDER_SDK';
  await expect(open({ app: 'shop.apk' })).rejects.toThrow(/INSTALL_FAILED_OLDER_SDK/);
});

test('a lock screen is dismissed if it needs no code, and never passes for the app', async () => {
  const { open, phone } = await start({}, { lock: 'swipe' });
  const target = await open();
  await target.pass({ expect: 'Count: 0' });
  phone.lock = 'code';
  expect(await lastOf(target, { expect: 'Count: 0', visible: false, ...briefly })).toMatchObject({ code: 'locked' });
});
