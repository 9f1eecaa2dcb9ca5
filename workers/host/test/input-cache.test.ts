import { sha256 } from '@paddock/system';
import { removeFolder, scratchFolder } from '@paddock/testing/scratch';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { InputCache } from '../src/input-cache';

let cache: string;
beforeEach(() => void (cache = scratchFolder()));
afterEach(() => removeFolder(cache));

/** Fetches a folder whose only file has this name. */
function fetchFolder(name: string): Promise<string> {
  const manifest = JSON.stringify({ [name]: sha256('text') });
  const download = async (hash: string) => Readable.from([hash === sha256(manifest) ? manifest : 'text']);
  return new InputCache(cache).pathOf('shop', 'site', { sha256: sha256(manifest), folder: true }, download);
}

test.each(['a/b.txt', '..a'])('an uploaded folder may hold %s', async (name) => {
  expect(readFileSync(join(await fetchFolder(name), name), 'utf8')).toBe('text');
});

test.each(['../a', 'a/../../folder-2/a', '.'])('one that names %s is refused, and nothing is kept', async (name) => {
  await expect(fetchFolder(name)).rejects.toMatchObject({ code: 'invalid' });
  expect(readdirSync(cache)).toEqual([]);
});
