import envPaths from 'env-paths';
import { delimiter, join } from 'node:path';
import which from 'which';

export const isWindows = process.platform === 'win32';

/** Where `paddock doctor --fix` installs conda-forge's programs. Every farm of this user shares it. */
export const toolsFolder = (): string => join(envPaths('paddock', { suffix: '' }).cache, 'tools');

/** The first of some programs that is on the PATH, among Paddock's tools or in one of `folders`. */
export function findProgram(names: string[], folders: string[] = []): string | undefined {
  const path = [process.env.PATH, join(toolsFolder(), 'bin'), ...folders].join(delimiter);
  for (const name of names) {
    const found = which.sync(name, { path, nothrow: true });
    if (found) return found;
  }
  return undefined;
}
