import type { Program, Source } from '@paddock/contracts';
import { Fault, type StepContext } from '@paddock/engine';
import { isInside } from '@paddock/system';
import { AddressRefused, isLoopback, reach } from '@paddock/system/network';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { addAbortSignal, type Duplex } from 'node:stream';
import type { Lent } from './lent';
import type { ProofPolicy } from './policy';
import type { Programs } from './programs';

const COMPLAINT_LENGTH = 64_000;

export const tooLarge = (what: string, bytes: number): Fault =>
  new Fault('too_large', `${what} is larger than ${bytes / 2 ** 20} MB`);

export const nameOf = ({ http, file, command }: Source): string => http ?? file ?? command![0]!;

/** Runs a read whose source is let go of when it ends, be that by its deadline or by cancellation. */
export async function timed<T>(
  context: StepContext,
  read: (signal: AbortSignal) => Promise<T>,
  patienceMs = 2_000,
): Promise<T> {
  const over = new AbortController();
  const reading = read(over.signal);
  try {
    const late = (): Fault => new Fault('read_failed', `It was not read within ${context.progress.timeoutMs} ms`);
    return await context.progress.race(reading, late, patienceMs);
  } catch (error) {
    throw Fault.from(error, 'read_failed');
  } finally {
    over.abort();
    await reading.catch(() => {});
  }
}

/** Where records and traces come from. A source that does not end well throws: it never reads as empty. */
export class Sources {
  constructor(
    private readonly policy: ProofPolicy,
    private readonly lent: Lent,
    private readonly programs: Programs,
  ) {}

  /** Once a step, before its first read. */
  async prepare({ command, files }: Source): Promise<void> {
    if (command) await this.programs.layOut({ command, files });
  }

  async *read(source: Source, mostBytes: number, signal: AbortSignal): AsyncIterable<Uint8Array> {
    const { http, file } = source;
    const chunks =
      http !== undefined
        ? this.get(http, source.headers, signal)
        : file !== undefined
          ? this.file(file, signal)
          : this.output(source as Program, signal);
    let bytes = 0;
    try {
      for await (const chunk of chunks) {
        if ((bytes += chunk.length) > mostBytes) throw tooLarge(`What ${nameOf(source)} gives`, mostBytes);
        yield chunk;
      }
    } catch (error) {
      const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      if (cause instanceof AddressRefused) throw new Fault(cause.code, cause.message, { hint: cause.hint });
      if (cause instanceof Fault) throw cause;
      const why = cause.code === 'ENOENT' ? 'there is no such file' : cause.message || cause.code;
      throw new Fault('read_failed', `${nameOf(source)} could not be read: ${why}`);
    }
  }

  private async *get(url: string, headers: Source['headers'], signal: AbortSignal): AsyncIterable<Uint8Array> {
    if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) throw new Fault('invalid', `${url} is not an http(s) URL`);
    const { Agent, buildConnector, fetch } = await import('undici');
    const dispatcher = new Agent({
      connect: (options, done) => {
        const isSecure = options.protocol === 'https:';
        this.connect(options.hostname, Number(options.port) || (isSecure ? 443 : 80)).then(
          (socket) =>
            isSecure
              ? buildConnector({})({ ...options, httpSocket: socket as Socket }, done)
              : done(null, socket as Socket),
          (error: Error) => done(error, null),
        );
      },
    });
    try {
      // A redirect could take the headers elsewhere, or end on a sign-in page.
      const response = await fetch(url, { headers, dispatcher, signal, redirect: 'manual', cache: 'no-store' });
      if (!response.ok) throw new Error(`it answered ${response.status} ${response.statusText}`);
      yield* response.body ?? [];
    } finally {
      await dispatcher.destroy();
    }
  }

  private async connect(host: string, port: number): Promise<Duplex> {
    const { tunnel } = this.lent;
    if (isLoopback(host) && tunnel?.ports.includes(port)) return tunnel.connect(port);
    return reach(host, port, await this.policy.addressRule?.());
  }

  /** A shared worker shows only the lease's own folder and those that it lists. Links are followed before that check. */
  private async *file(name: string, signal: AbortSignal): AsyncIterable<Uint8Array> {
    this.programs.assertPermitted();
    const { local, folders = local ? undefined : [] } = this.policy;
    const assertWithin = (path: string, roots: string[]): void => {
      if (folders && !roots.some((root) => isInside(path, root)))
        throw new Fault('forbidden', `${name} lies outside the folders that this worker's "proof.folders" lists`);
    };
    const roots = [this.lent.scratch, ...(folders ?? [])];
    const realRoots = await Promise.all(roots.map((root) => realpath(root).catch(() => root)));
    assertWithin(resolve(this.programs.folder, name), [...roots, ...realRoots]);
    const path = await realpath(resolve(this.programs.folder, name));
    assertWithin(path, realRoots);
    if (!(await stat(path)).isFile()) throw new Error('it is not an ordinary file');
    yield* createReadStream(path, { signal });
  }

  private async *output(program: Program, signal: AbortSignal): AsyncIterable<Uint8Array> {
    const { stdout, stderr, failure } = await this.programs.start(program, signal);
    let complaint = '';
    stderr.setEncoding('utf8').on('data', (text: string) => complaint.length < COMPLAINT_LENGTH && (complaint += text));
    yield* addAbortSignal(signal, stdout);
    const failed = await Promise.race([failure, once(signal, 'abort').then(() => 'did not end')]);
    if (failed) throw new Error(`it ${failed}. ${complaint.trim().split('\n').slice(0, 5).join('\n')}`.trim());
  }
}
