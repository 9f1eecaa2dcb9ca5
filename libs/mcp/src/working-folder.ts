import { filesNamedBy, fillValues, InvalidInput, targetsOf, type Work } from '@paddock/contracts';
import { assertReportFolder } from '@paddock/report';
import { isInside } from '@paddock/system';
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';

/** Where a path leads, even if its last parts do not exist yet. */
const realPathOf = (path: string): string =>
  existsSync(path) || dirname(path) === path ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));

/** The one folder that an agent may upload from and write to, since a page's text can talk a model into anything. */
export class WorkingFolder {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = realpathSync(folder);
  }

  pathOf(name: string, base = this.folder): string {
    const path = resolve(base, name);
    if (isInside(realPathOf(path), this.folder)) return path;
    throw new InvalidInput(`${JSON.stringify(name)} is outside the working folder, ${this.folder}`);
  }

  /** Refuses work that names a file outside the folder. */
  confine(work: Work, env: Record<string, string> = {}, base = this.folder): void {
    const targets = work.target || work.targets ? Object.values(targetsOf(work)) : [];
    const builds = targets.flatMap(({ sources = [], build = [] }) => sources.concat(build));
    for (const name of fillValues([...filesNamedBy(work), ...builds], (key) => env[key] ?? `\${${key}}`))
      this.pathOf(name, base);
  }

  /** Checks a new file's place before any work is done for it, and gives the function that writes it. */
  reserve(name: string): (data: string | Uint8Array) => Promise<string> {
    const path = this.pathOf(name);
    if (lstatSync(path, { throwIfNoEntry: false }))
      throw new InvalidInput(`${name} exists, and will not be overwritten`);
    return async (data) => {
      try {
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, data, { mode: 0o600, flag: 'wx' });
        return `Wrote ${path}`;
      } catch (error) {
        return `Warning: ${path} was not written: ${(error as Error).message}`;
      }
    };
  }

  async reportFolder(name: string): Promise<string> {
    const path = this.pathOf(name);
    await assertReportFolder(path);
    return path;
  }
}
