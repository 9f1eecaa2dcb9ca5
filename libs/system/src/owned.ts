import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { isWindows } from './programs';

const GRACE_MS = 3_000;

// A line on standard input calls the guard off. The pipe closes without one only if its owner has died.
const GUARD_SCRIPT = `read -r _ && exit
if [ -n "$2" ]; then
  kill -s "$1" -- "-$2"
  for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do kill -s 0 -- "-$2" || break; sleep 0.2; done
  kill -s 0 -- "-$2" && kill -s KILL -- "-$2"
fi
[ -z "$3" ] || rm -rf -- "$3"`;

/**
 * Ends a process group and removes a folder if this process dies first, even by SIGKILL. Returns the function that
 * calls it off. Windows needs no guard for processes: children there end with their parent's job object.
 */
export function guard({
  group,
  signal = 'SIGTERM',
  folder,
}: {
  group?: number;
  signal?: NodeJS.Signals;
  folder?: string;
}): () => void {
  if (isWindows) return () => {};
  const watcher = spawn(
    '/bin/sh',
    ['-c', GUARD_SCRIPT, 'paddock-guard', signal.slice(3), String(group ?? ''), folder ?? ''],
    {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { PATH: process.env.PATH },
    },
  );
  watcher.stdin.on('error', () => {});
  watcher.unref();
  (watcher.stdin as Socket).unref();
  return () => void watcher.stdin.end('\n');
}

/** Signals a process group that this process started. Returns false if it has already gone. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(isWindows ? group : -group, signal);
  } catch {
    return false;
  }
}

export interface OwnedProcess {
  child: ChildProcess;
  exited: Promise<void>;
  /** Ends the process and all that it started: politely, then by force. */
  stop(): Promise<void>;
}

/** Starts a program in a process group of its own, which cannot outlive this process. Nor then can `folder`. */
export async function spawnOwned(
  program: string,
  args: string[],
  { stopSignal = 'SIGTERM', folder, ...options }: SpawnOptions & { stopSignal?: NodeJS.Signals; folder?: string } = {},
): Promise<OwnedProcess> {
  const child = spawn(program, args, { ...options, detached: !isWindows });
  await once(child, 'spawn');
  const group = child.pid!;
  const callOff = guard({ group, signal: stopSignal, folder });
  let running = true;
  const exited = new Promise<void>((resolve) =>
    child.once('exit', () => {
      // Now, while its id cannot yet belong to another group.
      running = false;
      if (!isWindows) signalGroup(group, 'SIGKILL');
      callOff();
      resolve();
    }),
  );
  return {
    child,
    exited,
    async stop() {
      if (running) signalGroup(group, stopSignal);
      await Promise.race([exited, sleep(GRACE_MS, undefined, { ref: false })]);
      if (running) signalGroup(group, 'SIGKILL');
      await exited;
    },
  };
}
