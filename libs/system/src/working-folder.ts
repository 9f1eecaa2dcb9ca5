import { chmod, cp, mkdir, readdir, stat } from 'node:fs/promises';
import { basename, isAbsolute, join, normalize, resolve, sep } from 'node:path';
import { isInside } from './files';
import { LaunchError } from './launch';

/** A listed file keeps its path, unless that lies outside the case's folder. */
const placeFor = (name: string): string =>
  isAbsolute(name) || normalize(name).split(sep)[0] === '..' ? basename(resolve(name)) : name;

/** Makes the folder that a target's program starts in, with copies of the target's files, and returns its path. */
export async function workingFolder(
  { files = [], command }: { files?: string[] | Record<string, string>; command?: string[] },
  lease: { scratch: string; file(name: string): Promise<{ path: string }> },
): Promise<string> {
  const folder = join(lease.scratch, 'work');
  await mkdir(folder, { recursive: true });
  const program = command && resolve(folder, command[0]!);
  const pairs = Array.isArray(files) ? files.map((name) => [placeFor(name), name] as const) : Object.entries(files);
  for (const [place, name] of pairs) {
    const destination = resolve(join(folder, place));
    if (!isInside(destination, folder))
      throw new LaunchError('invalid', `${JSON.stringify(place)} lies outside the working folder`);
    await cp((await lease.file(name)).path, destination, { recursive: true, dereference: true });
    // Uploads are read-only and have no mode of their own.
    const inside = (await stat(destination)).isDirectory() ? await readdir(destination, { recursive: true }) : [];
    for (const path of [destination, ...inside.map((entry) => join(destination, entry))])
      await chmod(path, path === program || (await stat(path)).isDirectory() ? 0o755 : 0o644);
  }
  return folder;
}
