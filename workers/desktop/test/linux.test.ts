import { conformanceSubjects, driver } from '@paddock/desktop';
import type { DeviceProvider, Frame } from '@paddock/engine';
import { openTarget, startDriver, type Harness, type HarnessOptions } from '@paddock/testing/harness';
import { conformanceChecks } from '@paddock/testing/conformance';
import { isRunning } from '@paddock/testing/processes';
import { removeFolder, scratchFolder } from '@paddock/testing/scratch';
import { eventually } from '@paddock/testing/waiting';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { capture, colourAt, patient, run } from './support/helpers';

let provider: DeviceProvider;
let reference: string[];
const opened: Harness[] = [];
const folder = scratchFolder();

async function open(command: string[], more: object = {}, options?: HarnessOptions) {
  opened.push(await openTarget(provider, { platform: 'linux', command, ...more }, options));
  return opened.at(-1)!;
}

const printed = async (target: Harness) => (await target.pass({ logs: {} })).output!.text!;
const hasPrinted = (target: Harness, text: string) =>
  eventually(async () => (await printed(target)).includes(text), 20_000);

beforeAll(async () => {
  provider = await startDriver(driver, { slots: 2 });
  reference = ((await conformanceSubjects())[0]!.target as { command: string[] }).command;
});
afterEach(() => Promise.all(opened.splice(0).map((target) => target.close())));
afterAll(() => provider.stop().finally(() => removeFolder(folder)));

describe('conformance', () => {
  const subject = { open: () => openTarget(provider, { platform: 'linux', command: reference }) };
  for (const { title, run } of conformanceChecks(subject)) test(title, run);
});

describe('GTK programs', () => {
  test('a form takes text, a password and a choice, and prints them', async () => {
    const form = await open(
      'zenity --forms --add-entry=Name --add-password=Pin --add-combo=Size --combo-values=S|M|L'.split(' '),
    );
    // More different characters than the keyboard has unused keys.
    const name = '天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏闰余成岁律吕调阳 Ünï';
    await form.pass(
      ...patient(
        { fill: { role: 'textbox', nth: 0 }, with: name },
        { fill: { role: 'textbox', nth: 1 }, with: '12é' },
        { select: { role: 'combobox' }, with: 'M' },
        { click: 'OK' },
        { expect: { role: 'dialog' }, count: 0 },
      ),
    );
    await hasPrinted(form, `${name}|12é|M`);
  });

  test('menus open a modal dialog, which keeps clicks from its parent', async () => {
    const demo = await open(['gtk3-demo-application']);
    await demo.pass(...patient({ menu: ['Help', 'About'] }, { expect: { role: 'button', name: 'Credits' } }));
    const [behind] = await demo.run([{ click: 'Preferences', timeout: '500ms' }]);
    expect(behind).toMatchObject({ code: 'covered', reason: expect.stringContaining('behind the modal dialog') });
    // This program takes Control+A for a shortcut of its own.
    const page = { role: 'textbox' };
    await demo.pass(
      ...patient({ click: 'Close' }, { fill: page, with: 'old\ntext' }, { fill: page, with: 'one\ntwo' }),
    );
    await demo.pass({ expect: page, value: 'one\ntwo' });
    const [missing] = await demo.run([{ menu: ['Help', 'Nothing'], timeout: '2s' }]);
    expect(missing!.code).toBe('not_found');
  });

  test('a window is resized, maximized and closed', async () => {
    const demo = await open(['gtk3-demo-application'], { viewport: { width: 900, height: 700 } });
    expect(await capture(demo)).toMatchObject({ width: 900, height: 700, scale: 1 });
    const width = async () => (await demo.surface.tree(undefined!)).children![0]!.box!.width;
    await demo.pass({ window: { width: 500, height: 400 } });
    await eventually(async () => Math.abs((await width()) - 500) < 5);
    await demo.pass({ window: 'maximize' });
    await eventually(async () => (await width()) === 900);
    await demo.pass(...patient({ window: 'close' }, { expect: { role: 'window' }, count: 0 }));
  });

  test('the wheel brings a row into view', async () => {
    const rows = Array.from({ length: 60 }, (_, index) => `row ${index}`);
    // Tall, since a busy program draws late, and so is scrolled further than it had to be.
    const list = await open(['zenity', '--list', '--height=450', '--column=Rows', ...rows]);
    await list.pass(...patient({ expect: 'row 0' }, { expect: 'row 30', visible: false }));
    await list.pass(...patient({ scroll: 'down', by: 60, until: 'row 30' }, { doubleClick: 'row 30' }));
    await hasPrinted(list, 'row 30');
  });

  test("a row that has slid under its table's header is brought out before it is clicked", async () => {
    const rows = Array.from({ length: 60 }, (_, index) => `row ${index}`);
    const list = await open(['zenity', '--list', '--column=Rows', ...rows]);
    const boxOf = async (facts) => (await list.pass(...patient({ facts }))).output!.value.box;
    const header = await boxOf({ role: 'columnheader' });
    const { y } = await boxOf('row 0');
    await list.pass({ scroll: 'down', by: 60 });
    await eventually(async () => (await boxOf('row 0')).y <= y - header.height / 2 - 5);
    await list.pass(...patient({ doubleClick: 'row 0' }));
    await hasPrinted(list, 'row 0');
  });

  test('a slider follows a drag and a long press, and a hover moves nothing', async () => {
    const scale = await open(['zenity', '--scale', '--value=50', '--hide-value']);
    const slider = { role: 'slider' };
    await scale.pass(...patient({ drag: slider, to: 'OK' }, { expect: slider, value: { regex: '^[7-9]\\d' } }));
    await scale.pass(...patient({ hover: slider }, { expect: slider, value: { regex: '^[7-9]\\d' } }));
    await scale.pass(...patient({ longPress: slider, for: '100ms' }, { expect: slider, value: { regex: '^[45]\\d' } }));
  });

  test('accessible actions work without the pointer, and the result says which way was used', async () => {
    const [asked, real] = [
      await open(reference, { input: 'accessibility' }),
      await open(reference, {}, { device: 'linux-2' }),
    ];
    expect((await asked.pass({ click: 'Add' })).output).toEqual({ via: 'accessibility' });
    expect((await asked.pass({ fill: { role: 'textbox' }, with: '🐎' })).output).toEqual({ via: 'accessibility' });
    await asked.pass(...patient({ expect: 'Count: 1' }, { expect: 'Hello, 🐎' }));
    await real.pass({ expect: 'Count: 0' });
    expect((await real.pass({ click: 'Add' })).output).toEqual({ via: 'input' });
  });

  test('text that a field does not keep fails the step', async () => {
    const tooLong = patient({ fill: { role: 'textbox' }, with: 'x'.repeat(41) });
    const [strict, lenient] = [
      await open(reference),
      await open(reference, { readBack: false }, { device: 'linux-2' }),
    ];
    expect(await strict.run(tooLong)).toMatchObject([
      { code: 'mismatch', observed: '40 characters, after 41 were typed' },
    ]);
    await lenient.pass(...tooLong);
  });

  test('frames follow the screen', async () => {
    const target = await open(reference);
    const frames: Frame[] = [];
    const stop = target.surface.stream!((frame) => frames.push(frame));
    await eventually(() => frames.length);
    const seen = frames.length;
    await target.pass({ click: 'Add' });
    await eventually(() => frames.length > seen);
    stop();
    expect(frames[0]).toMatchObject({ format: 'jpeg', width: 1280, height: 800 });
    expect(await colourAt(await capture(target), 5, 5)).toBe('000000');
  });
});

test('a Qt editor opens an uploaded file, and saves what was typed through its dialog', async () => {
  writeFileSync(join(folder, 'note.txt'), 'before');
  const editor = await open(['featherpad', '--standalone', 'note.txt'], { files: ['note.txt'] }, { base: folder });
  const saved = join(folder, 'saved.txt');
  await editor.pass(
    ...patient(
      { expect: { title: { regex: 'note.txt' } } },
      { press: 'Control+End' },
      { type: ' héllo 你好' },
      { menu: ['File', 'Save As'] },
      { fill: { label: 'File name:' }, with: saved },
      { press: 'Enter' },
      { expect: { title: { regex: 'saved.txt' } } },
    ),
  );
  expect(readFileSync(saved, 'utf8').trim()).toBe('before héllo 你好');
  expect(readFileSync(join(folder, 'note.txt'), 'utf8')).toBe('before');
});

test('a window of Chromium, which Electron programs are made of, is scrolled to what a step needs', async () => {
  const button = (name: string) => `<p style="height:2000px"></p><button onclick="textContent+='!'">${name}</button>`;
  const page = `<div style="height:200px;overflow:auto">${button('Inner')}</div>${button('Outer')}<p hidden>Hidden</p>`;
  const flags =
    'no-first-run disable-background-networking disable-component-update disable-gpu force-renderer-accessibility';
  const switches = [
    ...flags.split(' '),
    ...(process.getuid!() === 0 ? ['no-sandbox'] : []),
    `app=data:text/html,${encodeURIComponent(page)}`,
  ];
  const app = await open(['chromium', ...switches.map((flag) => `--${flag}`)]);
  await app.pass(...patient({ click: 'Inner' }, { expect: 'Inner!' }));
  expect((await app.pass(...patient({ scroll: 'Outer' }))).output).toEqual({ via: 'accessibility' });
  await app.pass(...patient({ click: 'Outer' }, { expect: 'Outer!' }, { expect: 'Hidden', visible: false }));
});

describe('a lease', () => {
  test('has a display that others cannot open, none of the worker’s variables, and leaves nothing', async () => {
    process.env.PADDOCK_TOKEN = 'farm-credential';
    const script = 'env; setsid sleep 1000 & echo "DAEMON=$!"; exec zenity --info --text=Ready';
    const target = await open(['sh', '-c', script]);
    delete process.env.PADDOCK_TOKEN;
    const output = await printed(target);
    const variable = (name: string) => new RegExp(`\\b${name}=(.*)`).exec(output)![1]!;
    expect(output).not.toContain('farm-credential');
    const pointer = (XAUTHORITY: string) =>
      run('xdotool', ['getmouselocation'], {
        env: { PATH: process.env.PATH, DISPLAY: variable('DISPLAY'), XAUTHORITY },
      });
    await expect(pointer(variable('XAUTHORITY'))).resolves.toBeDefined();
    await expect(pointer(join(folder, 'none'))).rejects.toThrow();

    expect(isRunning(Number(variable('DAEMON')))).toBe(true);
    await opened.pop()!.close();
    expect(isRunning(Number(variable('DAEMON')))).toBe(false);
    expect(existsSync(variable('XDG_RUNTIME_DIR'))).toBe(false);
  });

  test('fails when its program exits with a status that is not meant', async () => {
    const question = await open(['zenity', '--question']);
    const results = await question.run(patient({ click: 'No' }, { expect: 'Never shown' }));
    expect(results.at(-1)).toMatchObject({
      status: 'failed',
      code: 'crashed',
      reason: 'The program exited with status 1',
    });
  });

  test.each([
    [{ command: ['sh', '-c', 'echo broken >&2; exit 3'] }, 'launch_failed', /status 3/],
    [{ command: ['no-such-program'] }, 'launch_failed', /not a program/],
    [{ attach: { title: 'x' } }, 'unsupported', /private display/],
  ])('is refused for %j', async (target, code, message) => {
    await expect(openTarget(provider, { platform: 'linux', ...target })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });

  test('on a shared worker starts only what the settings allow', async () => {
    await expect(startDriver(driver, { local: false })).rejects.toThrow();
    const shared = await startDriver(driver, { local: false, settings: { allow: ['zenity'] } });
    await expect(openTarget(shared, { platform: 'linux', command: ['gtk3-demo'] })).rejects.toMatchObject({
      code: 'forbidden',
    });
    const context = { mayRunCode: false };
    await expect(openTarget(shared, { platform: 'linux', command: ['zenity'] }, { context })).rejects.toMatchObject({
      code: 'forbidden',
    });
    await shared.stop();
  });
});
