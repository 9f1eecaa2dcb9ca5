import { findProgram, spawnOwned, type OwnedProcess } from '@paddock/system';
import getPort from 'get-port';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { guardedFolder } from '../../scratch';
import { SERVER } from './packages';
import { SimulatedAndroid } from './phone';

export { DEMO_APP, SIZES_LINK } from '../demo-app';
export { makeApk } from './apk';
export { SimulatedAndroid };

/** With these an adb server looks for no phone and no emulator by itself. */
export const NO_DISCOVERY = { ADB_MDNS: '0', ADB_EMU: '0', ADB_USB: '0', ADB_LOCAL_TRANSPORT_MAX_PORT: '0' };

/** A real adb server with a port and a key of its own, and the simulated phones that are plugged into it. */
export class AdbServer {
  private readonly phones: SimulatedAndroid[] = [];

  private constructor(
    readonly port: number,
    /** Its key is in `.android` here. */
    readonly home: ReturnType<typeof guardedFolder>,
    private readonly server: OwnedProcess,
  ) {}

  static async start(): Promise<AdbServer> {
    const [port, home] = [await getPort({ host: '127.0.0.1' }), guardedFolder()];
    const env = { PATH: process.env.PATH, HOME: home.path, ...NO_DISCOVERY };
    const args = ['-L', `tcp:${port}`, 'server', 'nodaemon'];
    const owned = await spawnOwned(findProgram(['adb']) ?? 'adb', args, { env, stdio: 'ignore' });
    const server = new AdbServer(port, home, owned);
    while (!(await server.ask('host:version').catch(() => ''))) {
      if (owned.child.exitCode !== null) throw new Error('The adb server did not start');
      await sleep(20);
    }
    return server;
  }

  /** The UiAutomator2 server is installed already, unless `isNew`. */
  async plug(state: Partial<SimulatedAndroid> = {}, { isNew = false } = {}): Promise<SimulatedAndroid> {
    const phone = Object.assign(new SimulatedAndroid(), state);
    const { version } = createRequire(import.meta.url)('appium-uiautomator2-server/package.json');
    for (const app of isNew ? [] : [SERVER, `${SERVER}.test`]) phone.install(app, { version });
    this.phones.push(phone);
    phone.serial = `127.0.0.1:${await phone.listen()}`;
    const connecting = this.ask(`host:connect:${phone.serial}`);
    if (phone.isUnauthorized) connecting.catch(() => {});
    else await connecting;
    return phone;
  }

  /** Sends the server one request, and resolves to all that it answers. */
  async ask(request: string): Promise<string> {
    const socket = connect(this.port, '127.0.0.1');
    await once(socket, 'connect');
    socket.write(request.length.toString(16).padStart(4, '0') + request);
    return text(socket);
  }

  /** Runs the adb program against this server, and resolves to all that it prints. */
  adb(...args: string[]): Promise<string> {
    const options = { env: { PATH: process.env.PATH, HOME: this.home.path, ...NO_DISCOVERY }, timeout: 30_000 };
    return new Promise((resolve) =>
      execFile('adb', ['-P', String(this.port), ...args], options, (_, out, errors) => resolve(out + errors)),
    );
  }

  async stop(): Promise<void> {
    await this.server.stop();
    for (const phone of this.phones) phone.unplug();
    await this.home.remove();
  }
}
