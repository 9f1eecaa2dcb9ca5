import { filesNamedBy, mapStrings, type Work } from '@paddock/contracts';
import { dirname, isAbsolute, resolve } from 'node:path';
import { parse, stringify } from 'yaml';
import { shown } from './text-files';

/** A lease names files from the working folder, and a case from its own. Rewrites an export for the file that it goes to. */
export function exportedTo(file: string, yaml: string, folder = '.'): string {
  const work = parse(yaml) as Work;
  const names = filesNamedBy(work).filter((name) => !isAbsolute(name) && !name.startsWith('${'));
  const moved = mapStrings(work, (text, path) => {
    if (!names.includes(text)) return text;
    const other = shown(resolve(folder, text), dirname(resolve(folder, file)));
    // The same word may also be a button's name.
    const trial = mapStrings(work, (each, at) => (at.join() === path.join() ? other : each));
    return filesNamedBy(trial).includes(other) ? other : text;
  });
  return stringify(moved, { aliasDuplicateObjects: false, lineWidth: 0 });
}
