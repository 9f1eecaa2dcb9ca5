import { Fault } from '@paddock/engine';
import { spawnOwned, type OwnedProcess } from '@paddock/system';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';

const OUTPUT_KEPT = 4_000;

export interface Program extends OwnedProcess {
  folder: string;
  /** The first group of a pattern, once the program has printed it. Rejects if it exits first. */
  says(pattern: RegExp): Promise<string>;
  /** Resolves once the program has exited, with why it may have. */
  failure: Promise<Fault>;
}

export const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 5 });

/** Starts a program with a new folder under `parent`. Neither outlives the other, or this process. */
export async function startProgram(
  path: string,
  parent: string,
  argsFor: (folder: string) => string[] | Promise<string[]>,
  {
    pipes = 0,
    env,
    prefix = [],
  }: { pipes?: number; env?: (folder: string) => NodeJS.ProcessEnv; prefix?: string[] } = {},
): Promise<Program> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(join(parent, 'run-'));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('PADDOCK_'));
  const [program, ...args] = [...prefix, path, ...(await argsFor(folder))];
  const owned = await spawnOwned(program!, args, {
    stdio: ['ignore', ...Array<'pipe'>(2 + pipes).fill('pipe')],
    env: { ...Object.fromEntries(inherited), ...env?.(folder) },
    stopSignal: 'SIGKILL',
    folder,
  }).catch(async (error: Error) => {
    await remove(folder);
    throw new Fault('launch_failed', `${path} did not start: ${error.message}`);
  });
  let output = '';
  const streams = [owned.child.stdout!, owned.child.stderr!];
  for (const stream of streams) stream.on('data', (chunk) => (output = (output + chunk).slice(-OUTPUT_KEPT)));
  const removed = owned.exited.then(() => remove(folder));
  const failure = removed.catch(() => {}).then(() => new Fault('launch_failed', `${path} exited: ${output.trim()}`));
  return {
    ...owned,
    folder,
    failure,
    stop: () => owned.stop().then(() => removed),
    says: (pattern) =>
      new Promise((resolve, reject) => {
        const look = (): void => {
          const found = pattern.exec(output);
          if (!found) return;
          for (const stream of streams) stream.off('data', look);
          resolve(found[1]!);
        };
        for (const stream of streams) stream.on('data', look);
        look();
        void failure.then(reject);
      }),
  };
}
