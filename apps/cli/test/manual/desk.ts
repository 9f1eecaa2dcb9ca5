// What a reader of the manual has at hand: a farm, phones, the shop, and for each example a fresh copy of `project/`.
import { packageFile, spawnOwned, type OwnedProcess } from '@paddock/system';
import { eventually, guardedFolder, startFarm, type TestFarm, type TestServer } from '@paddock/testing';
import { SimulatedDevTools } from '@paddock/testing/devtools/index';
import { AdbServer, makeApk } from '@paddock/testing/phones/android/index';
import { HdcServer, makeHap } from '@paddock/testing/phones/harmony/index';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';
import type { Example } from './pages';
import { pictures, startShop } from './shop';

type Files = Record<string, string | Uint8Array | object>;
type Variables = Record<string, string>;

const APP_ID = 'com.example.shop';
const PROJECT = join(__dirname, 'project');
const filesUnder = (cwd: string, prefix = ''): Files =>
  Object.fromEntries(
    globSync('**', { cwd, dot: true }).map((name) => [prefix + name, readFileSync(join(cwd, name), 'utf8')]),
  );

/** Playwright Test is installed from the folder where it is already. */
const PLAYWRIGHT = packageFile('node_modules/@playwright/test');
const MANIFEST = { type: 'module', devDependencies: { '@playwright/test': `file:${PLAYWRIGHT}` } };

export class Desk {
  farm!: TestFarm;
  /** The present example's copy of the project. */
  folder!: string;
  /** What the manual leaves for its reader to fill in. Nothing else in an example is changed. */
  readonly blanks: Variables = {};
  /** The reader's environment. */
  env!: Variables;
  private shop!: TestServer;
  private files!: Files;
  private readonly running: OwnedProcess[] = [];
  private readonly undo: (() => unknown)[] = [];

  /** `settings` are the examples of a worker.yaml that the farm's own worker is started with. */
  async start(settings: Example[]): Promise<void> {
    const [adb, hdc, devTools] = await Promise.all([AdbServer.start(), HdcServer.start(), SimulatedDevTools.start()]);
    const attached = await SimulatedDevTools.start();
    const agent = await spawnOwned(process.execPath, [packageFile('examples/agent/serve.js'), '0', '0'], {});
    const [, AGENT] = /AGENT=(\S+)/.exec(String(await once(agent.child.stdout!, 'data')))!;
    this.shop = await startShop(() => join(this.folder, 'site'));
    this.undo.push(this.shop.close, ...[adb, hdc, devTools, attached, agent].map((it) => () => it.stop()));

    const miniProgram = join(PROJECT, 'shop/src');
    this.files = {
      ...filesUnder(PROJECT),
      ...(await pictures()),
      ...filesUnder(miniProgram, 'shop/dist/'),
      'package.json': MANIFEST,
      ...{ 'demo.apk': makeApk(APP_ID), 'build/shop.apk': makeApk(APP_ID) },
      'entry-default-signed.hap': makeHap(APP_ID),
    };
    const checkout = guardedFolder();
    this.undo.push(checkout.remove);
    for (const name of ['src', 'dist']) cpSync(miniProgram, join(checkout.path, name), { recursive: true });
    hdc.plug();
    Object.assign(this.blanks, {
      '3000': String(this.shop.port),
      'localhost:8000': `localhost:${this.shop.port}`,
      '28161FDH2000GZ': `'${(await adb.plug()).serial}'`,
      '/opt/command-line-tools/sdk/default/openharmony/toolchains/hdc': hdc.program,
      '/Users/ci/shop': checkout.path,
      '/Users/ci/admin': miniProgram,
      '9420': String((await attached.open(miniProgram)).port),
    });

    const sections = Object.assign({}, ...settings.map(({ text }) => parse(this.filledIn(text))));
    this.farm = await startFarm({
      platforms: ['web', 'terminal', 'linux', 'android', 'harmony', 'miniprogram'],
      settings: { ...sections, miniprogram: { ...sections.miniprogram, cli: devTools.cli } },
      env: { ANDROID_ADB_SERVER_PORT: String(adb.port), OHOS_HDC_SERVER_PORT: String(hdc.port), JUDGE_KEY: 'key' },
    });
    this.undo.push(() => this.farm.stop());
    const { url, token, home, folder } = this.farm;
    const joinToken = readFileSync(join(home, 'join-token'), 'utf8').trim();
    Object.assign(this.blanks, {
      'https://farm.example.com': url,
      'http://farm.example.com:7070': url,
      'wss://farm.example': url.replace('http', 'ws'),
      'https://paddock:$PADDOCK_TOKEN@farm.example': url.replace('//', '//paddock:$PADDOCK_TOKEN@'),
      'PADDOCK_TOKEN=...': `PADDOCK_TOKEN=${token}`,
      'PADDOCK_JOIN_TOKEN=...': `PADDOCK_JOIN_TOKEN=${joinToken}`,
      'PADDOCK_JOIN_TOKEN=…': `PADDOCK_JOIN_TOKEN=${joinToken}`,
      '/backups': 'backups',
    });

    // Each copy of the project finds the command on its PATH, and packages in the folder above it.
    mkdirSync(join(folder, 'bin'));
    writeFileSync(join(folder, 'bin/paddock'), `#!/bin/sh\nexec node '${packageFile('dist/paddock.js')}' "$@"`, {
      mode: 0o755,
    });
    symlinkSync(packageFile('node_modules'), join(folder, 'node_modules'));
    this.env = {
      ...{ PATH: `${join(folder, 'bin')}:${process.env.PATH}`, HOME: process.env.HOME!, PADDOCK_HOME: home },
      ...{ AGENT: AGENT!, PASSWORD: 'correct-horse-battery', SEED: 'JBSWY3DPEHPK3PXP' },
    };
  }

  async stop(): Promise<void> {
    for (const step of this.undo.reverse()) await step();
  }

  begin(files: Files): void {
    this.folder = mkdtempSync(join(this.farm.folder, 'project-'));
    this.write({ ...this.files, ...files });
    mkdirSync(join(this.folder, 'node_modules'));
    symlinkSync(packageFile(), join(this.folder, 'node_modules/paddock'));
  }

  /** Ends what the example left running, or holding a device. */
  async tidy(): Promise<void> {
    const { items } = await this.farm.api.call('GET /v1/leases');
    for (const { id } of items) await this.farm.api.call('DELETE /v1/leases/:id', { params: { id } });
    await Promise.all(this.running.splice(0).map((it) => it.stop()));
    // A worker that the example started must not be given the next one's cases.
    await eventually(async () => {
      const { items: workers } = await this.farm.api.call('GET /v1/workers');
      return workers.filter(({ state }) => state === 'online').length === 1;
    });
  }

  filledIn(text: string): string {
    const blanks = Object.keys(this.blanks).map((blank) => blank.replace(/[.$]/g, '\\$&'));
    return text.replace(new RegExp(`(?<!\\w)(${blanks.join('|')})(?!\\w)`, 'g'), (blank) => this.blanks[blank]!);
  }

  /** Text gets its blanks filled in, and an object is written as JSON. */
  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      const isText = typeof content === 'string';
      const data = isText ? this.filledIn(content) : ArrayBuffer.isView(content) ? content : JSON.stringify(content);
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), data as string);
    }
  }

  /** Runs a script up to its first command that fails. */
  async sh(script: string, env?: Variables): Promise<{ status: number; output: string }> {
    const { output, closed } = await this.spawn(script, env);
    return { status: await closed, output: output() };
  }

  /** Starts a script that goes on running, and resolves once it has said that it is ready. */
  async serve(script: string, ready: RegExp, env?: Variables): Promise<RegExpExecArray> {
    const { output, closed } = await this.spawn(script, env);
    let hasEnded = false;
    void closed.then(() => (hasEnded = true));
    await eventually(() => hasEnded || ready.test(output()), 100_000);
    expect(output()).toMatch(ready);
    return ready.exec(output())!;
  }

  private async spawn(script: string, env?: Variables) {
    const owned = await spawnOwned('bash', ['-e', '-o', 'pipefail', '-c', this.filledIn(script)], {
      cwd: this.folder,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.running.push(owned);
    let output = '';
    for (const stream of [owned.child.stdout!, owned.child.stderr!])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    return { output: () => output, closed: once(owned.child, 'close').then(([status]) => status as number) };
  }
}
