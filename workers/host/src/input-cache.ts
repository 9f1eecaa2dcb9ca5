import { LIMITS, parseFolder, type FileRef } from '@paddock/contracts';
import { Fault } from '@paddock/engine';
import { isInside, sha256, sha256OfFile } from '@paddock/system';
import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat, utimes } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';

export type Download = (sha256: string) => Promise<AsyncIterable<Uint8Array>>;

const KEPT_MS = 2 * LIMITS.ttlMs;
const PRUNE_EVERY_MS = 3_600_000;
const DOWNLOADS_AT_ONCE = 8;

/** Uploaded files and folders, fetched once for each project and kept while they are in use. */
export class InputCache {
  private readonly fetching = new Map<string, Promise<void>>();
  private prunedAt = 0;

  constructor(private readonly folder: string) {}

  /** The local path of an input. It keeps the name that it was given under, since programs go by extensions. */
  async pathOf(project: string, name: string, ref: FileRef, download: Download): Promise<string> {
    const own = ref.folder ? 'folder' : basename(name.replaceAll('\\', '/')).replace(/^\.*$/, 'file');
    const entry = join(this.folder, sha256(JSON.stringify([project, ref.sha256, own])));
    if (!existsSync(entry)) {
      if (!this.fetching.has(entry))
        this.fetching.set(
          entry,
          this.fetch(entry, own, ref, download).finally(() => this.fetching.delete(entry)),
        );
      await this.fetching.get(entry);
    }
    await utimes(entry, new Date(), new Date());
    if (Date.now() - this.prunedAt > PRUNE_EVERY_MS) void this.prune().catch(() => {});
    return join(entry, own);
  }

  async prune(): Promise<void> {
    this.prunedAt = Date.now();
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    for (const name of await readdir(this.folder)) {
      const entry = join(this.folder, name);
      if (Date.now() - (await stat(entry)).mtimeMs > KEPT_MS) await rm(entry, { recursive: true, force: true });
    }
  }

  private async fetch(entry: string, own: string, ref: FileRef, download: Download): Promise<void> {
    const partial = `${entry}.${randomUUID()}`;
    const save = async (hash: string, path: string): Promise<void> => {
      await mkdir(dirname(path), { recursive: true });
      await pipeline(await download(hash), createWriteStream(path, { mode: 0o555 }));
      if ((await sha256OfFile(path)) !== hash) throw new Fault('unreachable', `The download of ${hash} is damaged`);
    };
    try {
      const root = join(partial, own);
      if (ref.folder) {
        await save(ref.sha256, join(partial, 'manifest'));
        await mkdir(root);
        const files = filesIn(await readFile(join(partial, 'manifest'), 'utf8'), root);
        await pLimit(DOWNLOADS_AT_ONCE).map(files, ([path, hash]) => save(hash, path));
      } else await save(ref.sha256, root);
      await rename(partial, entry);
    } finally {
      await rm(partial, { recursive: true, force: true, maxRetries: 3 });
    }
  }
}

function filesIn(manifest: string, root: string): [path: string, hash: string][] {
  return Object.entries(parseFolder(manifest)).map(([name, hash]) => {
    const path = resolve(root, name);
    if (path === resolve(root) || !isInside(path, resolve(root)))
      throw new Fault('invalid', `The path ${JSON.stringify(name)} leaves its folder`);
    return [path, hash];
  });
}
