import { join, sep } from 'node:path';

/** Whether a path is a folder or lies under it. Both are absolute; links are not followed. */
export const isInside = (path: string, folder: string): boolean => join(path, sep).startsWith(join(folder, sep));

/** A file's text. A byte order mark, such as that of PowerShell's UTF-16, overrides `encoding`. */
export function decodeText(bytes: Uint8Array, encoding = 'utf-8'): string {
  const mark = (bytes[0]! << 8) | bytes[1]!;
  return new TextDecoder(mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : encoding).decode(bytes);
}
