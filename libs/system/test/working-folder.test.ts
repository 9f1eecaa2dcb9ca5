import { removeFolder, scratchFolder } from '@paddock/testing/scratch';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workingFolder } from '../src/working-folder';

let scratch: string;
beforeEach(() => writeFileSync(join((scratch = scratchFolder()), 'upload'), 'text'));
afterEach(() => removeFolder(scratch));

const layOut = (files: string[] | Record<string, string>): Promise<string> =>
  workingFolder({ files }, { scratch, file: async () => ({ path: join(scratch, 'upload') }) });

test("a listed file keeps its path, unless that leaves the case's folder", async () => {
  const folder = await layOut(['data/a.txt', '../b.txt']);
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['b.txt', 'data', 'data/a.txt']);
});

test.each(['../a.txt', '../work-2/a.txt'])('a file cannot be placed at %s', async (place) => {
  await expect(layOut({ [place]: 'a.txt' })).rejects.toMatchObject({ code: 'invalid' });
  expect(readdirSync(scratch).sort()).toEqual(['upload', 'work']);
});
