// What private servers share: they are on loopback, have generated passwords, and end with the process that starts them.
import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { spawnOwned } from '../owned';

export interface PrivateServer {
  url: string;
  /** Resolves when the server ends, for whatever reason. */
  exited: Promise<void>;
  stop(): Promise<void>;
}

export interface ServerOptions {
  /** By default a free one. */
  port?: number;
  log?: (line: string) => void;
}

export const HOST = '127.0.0.1';
export const START_TIMEOUT_MS = 120_000;
export const newPassword = (): string => randomBytes(24).toString('hex');
export const freePort = async (): Promise<number> => (await import('get-port')).default({ host: HOST });
export const notInstalled = (name: string): Error => new Error(`${name} is not installed. Run: paddock doctor --fix`);

/** Starts a server and waits for the line that says it is ready. */
export async function serve(
  [program, ...args]: string[],
  {
    ready,
    log,
    input,
    ...options
  }: Parameters<typeof spawnOwned>[2] & ServerOptions & { ready: RegExp; input?: string },
): Promise<Omit<PrivateServer, 'url'>> {
  const { child, exited, stop } = await spawnOwned(program!, args, options);
  child.stdin!.on('error', () => {}).end(input);
  let lastLines: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  const isReady = await new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, START_TIMEOUT_MS, false);
    child.once('close', () => resolve(false));
    for (const output of [child.stdout!, child.stderr!]) {
      createInterface(output).on('line', (line) => {
        log?.(line);
        lastLines = [...lastLines.slice(-5), line];
        if (ready.test(line)) resolve(true);
      });
    }
  });
  clearTimeout(timer);
  if (isReady) return { exited, stop };
  await stop();
  throw new Error(`A private server did not start:\n${lastLines.join('\n')}`);
}
