import { execFileSync, type StdioOptions } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { chown, mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../hash';
import { guard, signalGroup, spawnOwned } from '../owned';
import { findProgram, isWindows } from '../programs';
import {
  freePort,
  HOST,
  newPassword,
  notInstalled,
  serve,
  START_TIMEOUT_MS,
  type PrivateServer,
  type ServerOptions,
} from './serve';

/** The folder of PostgreSQL's programs: those of a major version where several are installed, or else the newest. */
export function findPostgres(major?: string): string | undefined {
  const versioned = ['/usr/lib/postgresql', '/usr', '/opt/homebrew/opt', '/usr/local/opt']
    .filter((parent) => existsSync(parent))
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name, 'bin')))
    .filter((folder) => /(postgresql[/@]|pgsql-)\d+\/bin$/.test(folder) && existsSync(join(folder, 'initdb')))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const exact = major && versioned.find((folder) => new RegExp(`\\D${major}/bin$`).test(folder));
  const initdb = exact ? join(exact, 'initdb') : findProgram(['initdb'], versioned);
  return initdb && dirname(realpathSync(initdb));
}

/**
 * PostgreSQL refuses root. In a user namespace it sees itself as somebody else, and can still cross root's private
 * folders. Where those are forbidden, as in most containers, it runs as `nobody`.
 */
function postgresUser(): { prefix: string[]; ids?: { uid: number; gid: number } } {
  if (process.getuid?.() !== 0) return { prefix: [] };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('/usr/bin/id', [flag, 'nobody']))) as [
    number,
    number,
  ];
  const unshare = [`--map-user=${uid}`, `--map-group=${gid}`];
  try {
    execFileSync('unshare', [...unshare, 'true'], { stdio: 'ignore' });
    return { prefix: ['unshare', ...unshare] };
  } catch {
    return { prefix: [], ids: { uid, gid } };
  }
}

/** The arguments of a running process, or none. */
function commandOf(pid: number): string {
  try {
    if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    return execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
  } catch {
    return '';
  }
}

/** Stops the server of a farm that was killed, if it still runs. Its id may belong to a stranger by now. */
async function endEarlier(data: string, mark: string): Promise<void> {
  const lockFile = join(data, 'postmaster.pid');
  if (isWindows || !existsSync(lockFile)) return;
  const pid = parseInt(await readFile(lockFile, 'utf8').catch(() => ''));
  const isOurs = (): boolean => commandOf(pid).includes(mark);
  if (isOurs()) signalGroup(pid, 'SIGINT');
  for (const deadline = Date.now() + START_TIMEOUT_MS; isOurs(); await sleep(50))
    if (Date.now() > deadline) throw new Error(`An earlier PostgreSQL, process ${pid}, will not stop`);
  await rm(lockFile, { force: true });
}

function scratchFolder(): { folder: string; remove(): Promise<void> } {
  const folder = mkdtempSync(join(tmpdir(), 'paddock-postgres-'));
  const callOff = guard({ folder });
  return { folder, remove: () => rm(folder, { recursive: true, force: true }).then(callOff) };
}

/** With a `folder`, the data is kept there from one start to the next. Without, it is removed on stopping. */
export async function startPostgres(options: ServerOptions & { folder?: string } = {}): Promise<PrivateServer> {
  const scratch = options.folder === undefined ? scratchFolder() : undefined;
  const folder = options.folder ?? scratch!.folder;
  const [data, passwordFile] = [join(folder, 'data'), join(folder, 'password')];
  const major = existsSync(data) ? readFileSync(join(data, 'PG_VERSION'), 'utf8').trim() : undefined;
  const programs = findPostgres(major);
  if (!programs) throw notInstalled('PostgreSQL');
  const { prefix, ids } = postgresUser();
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // `nobody` cannot cross root's private folders, but on Linux it can enter one that it is handed already open.
  const handle = ids && process.platform === 'linux' ? await open(folder) : undefined;
  const reached = (name: string): string => join(handle ? '/proc/self/fd/3' : folder, name);
  const stdio: StdioOptions = ['pipe', 'pipe', 'pipe', handle?.fd ?? 'ignore'];
  // The user's own PG* variables and language must not reach it.
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, LC_ALL: 'C' };
  const spawning = { ...ids, cwd: '/', stdio, env };

  const initialise = async (): Promise<void> => {
    // Under another name until it is whole, in case this is interrupted.
    const unfinished = `${data}.new`;
    await rm(unfinished, { recursive: true, force: true, maxRetries: 10 });
    await mkdir(unfinished, { mode: 0o700 });
    await writeFile(passwordFile, newPassword(), { mode: 0o600 });
    if (ids) for (const path of [folder, unfinished, passwordFile]) await chown(path, ids.uid, ids.gid);
    const [program, ...args] = [...prefix, join(programs, 'initdb'), '-D', reached('data.new'), '--no-sync'];
    args.push(
      '--username=paddock',
      `--pwfile=${reached('password')}`,
      '--auth=scram-sha-256',
      '-E',
      'UTF8',
      '--locale=C',
    );
    const { child, exited } = await spawnOwned(program!, args, { ...spawning, stopSignal: 'SIGKILL' });
    const [complaint] = await Promise.all([text(child.stderr!), text(child.stdout!), exited]);
    if (child.exitCode !== 0) throw new Error(`PostgreSQL could not make its data folder:\n${complaint}`);
    await rename(unfinished, data);
  };
  const start = async (port: number): Promise<Omit<PrivateServer, 'url'>> => {
    const name = `paddock-${sha256(realpathSync(folder)).slice(0, 16)}`;
    await (major ? endEarlier(data, name) : initialise());
    const settings = { listen_addresses: HOST, port, unix_socket_directories: '', cluster_name: name, jit: 'off' };
    const flags = Object.entries({ ...settings, shared_buffers: '32MB', ...(scratch && { fsync: 'off' }) });
    const args = ['-D', reached('data'), ...flags.map(([key, value]) => `--${key}=${value}`)];
    return serve([...prefix, join(programs, 'postgres'), ...args], {
      ...spawning,
      log: options.log,
      // Its fast shutdown, which does not wait for clients.
      stopSignal: 'SIGINT',
      ready: /ready to accept connections/,
    });
  };

  const port = options.port ?? (await freePort());
  const { exited, stop } = await start(port).finally(() => handle?.close());
  return {
    url: `postgresql://paddock:${readFileSync(passwordFile, 'utf8')}@${HOST}:${port}/postgres`,
    exited,
    stop: () => stop().then(scratch?.remove),
  };
}
