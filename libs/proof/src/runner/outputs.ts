import type { Evidence } from '@paddock/contracts';
import { Fault, type StepContext } from '@paddock/engine';
import { isInside } from '@paddock/system';
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { extname, join, relative, resolve, sep } from 'node:path';
import { glob } from 'tinyglobby';
import type { Lent } from '../lent';

const MOST_FILES = 2_000;
const REDACTABLE_BYTES = 64 * 2 ** 20;

/** The files that a runner leaves in its working folder. */
export class Outputs {
  private readonly earlier = new Map<string, bigint>();
  private readonly kept = new Map<string, Evidence>();

  constructor(
    private readonly folder: string,
    private readonly context: StepContext,
    private readonly lent: Lent,
  ) {}

  /** A report that came with the workspace, or from an earlier command, says nothing of this one. */
  async ignoreExisting(patterns: string[]): Promise<void> {
    for (const path of await this.matching(patterns)) this.earlier.set(path, await changedAt(path));
  }

  async written(patterns: string[]): Promise<string[]> {
    const fresh: string[] = [];
    for (const path of await this.matching(patterns))
      if (this.earlier.get(path) !== (await changedAt(path))) fresh.push(path);
    return fresh;
  }

  nameOf(path: string): string {
    return relative(this.folder, path).replaceAll(sep, '/');
  }

  /** Keeps the file that a report names relative to one of `bases`, if it is there. */
  async keepAttachment(name: string, bases: string[]): Promise<Evidence | undefined> {
    for (const path of [...bases, this.folder].map((base) => resolve(base, name)))
      if (await this.isOwnFile(path)) return this.keep(path, 'attachment');
    return undefined;
  }

  async keep(path: string, kind: string): Promise<Evidence> {
    const known = this.kept.get(path);
    if (known) return known;
    if (this.kept.size === MOST_FILES) throw new Fault('too_large', `There are more than ${MOST_FILES} files to keep`);
    const { recorder } = this.context.target;
    const about = { kind, extension: extname(path).slice(1), name: recorder.redactor.text(this.nameOf(path)) };
    const redacted = await this.redactedCopy(path);
    const evidence = await this.lent.keepFile({ ...about, path: redacted ?? path }, this.context.index);
    if (redacted) await rm(redacted);
    this.kept.set(path, evidence);
    return evidence;
  }

  private async redactedCopy(path: string): Promise<string | undefined> {
    const { redactor, notes, hasSecrets } = this.context.target.recorder;
    if (redactor.isEmpty) return undefined;
    const bytes = (await stat(path)).size <= REDACTABLE_BYTES && (await readFile(path));
    if (!bytes || !isUtf8(bytes) || bytes.includes(0)) {
      if (hasSecrets) notes.add("Not redacted: any secret in the runner's binary or very large files.");
      return undefined;
    }
    const copy = join(this.lent.scratch, `redacted-${randomUUID()}`);
    await writeFile(copy, redactor.text(bytes.toString()));
    return copy;
  }

  private async matching(patterns: string[]): Promise<string[]> {
    const options = { cwd: this.folder, dot: true, followSymbolicLinks: false, ignore: ['**/node_modules'] };
    const found: string[] = [];
    for (const path of (await glob(patterns, options)).sort().map((name) => resolve(this.folder, name)))
      if (await this.isOwnFile(path)) found.push(path);
    return found;
  }

  /** Neither a link nor a report may lead out of the working folder. */
  private async isOwnFile(path: string): Promise<boolean> {
    const real = await realpath(path).catch(() => undefined);
    return !!real && isInside(real, await realpath(this.folder)) && (await stat(real)).isFile();
  }
}

const changedAt = async (path: string): Promise<bigint> => (await stat(path, { bigint: true })).ctimeNs;
