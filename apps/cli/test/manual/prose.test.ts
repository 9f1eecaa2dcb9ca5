// The manual's prose mentions no command or option that does not exist, and links to nothing that is missing.
import { runPaddock } from '@paddock/testing/farm';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { proseOf } from './pages';

const pages = globSync(['*.md', 'docs/**/*.md', 'skills/**/*.md']);

/** The words after `paddock` in each command that a page mentions, without those in quotes or after `--`. */
function commandsIn(page: string): string[][] {
  return [...proseOf(page).matchAll(/`([^`]+)`/g)].flatMap(([, span]) => {
    const plain = span!.replace(/\n|'[^']*'|"[^"]*"/g, ' ');
    const calls = plain.matchAll(/(?:^|\(|=\S* |npx )paddock ((?:[^|;&)]|(?<=\S)\|)+)/g);
    return [...calls].map(([, rest]) =>
      rest!
        .split(' -- ')[0]!
        .split(/[\s[\]]+/)
        .filter(Boolean),
    );
  });
}

test('every command and option that is mentioned exists', async () => {
  // The completion script lists the words that may follow each command.
  const { stdout } = await runPaddock(['completion', 'bash']);
  const following = new Map(
    [...stdout.matchAll(/^ +(?:'([^']*) ')?\*\) words='(.*)'/gm)].map(([, path = '', words]) => [
      path,
      words!.split(' '),
    ]),
  );
  const unknownIn = (words: string[]): string[] => {
    let path = '';
    return words.filter((word, index) => {
      const known = following.get(path)!;
      if (word.startsWith('--')) {
        // `paddock jobs --json` goes to the default subcommand.
        const inherited = following.get(`${path} list`) ?? [];
        return ![...known, ...inherited].includes(word.split('=')[0]!);
      }
      const isValue = known[0]!.startsWith('--') || words[index - 1]?.startsWith('--');
      if (isValue || !/^[a-z][a-z|\\-]*$/.test(word)) return false;
      const names = word.split(/\\?\|/);
      if (!names.every((name) => known.includes(name))) return true;
      const deeper = `${path} ${names[0]}`.trim();
      if (following.has(deeper)) path = deeper;
      return false;
    });
  };
  const shown = pages.flatMap((page) => commandsIn(page).map((words) => ({ page, words })));
  expect(shown.length).toBeGreaterThan(50);
  expect(unknownIn(['lease', 'stop', '--nope'])).toEqual(['stop', '--nope']);
  const wrong = shown.filter(({ words }) => unknownIn(words).length > 0);
  expect(wrong.map(({ page, words }) => `${page}: paddock ${words.join(' ')}`)).toEqual([]);
});

const anchorsOf = (page: string): string[] =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test('every relative link resolves', () => {
  const links = pages.flatMap((page) =>
    [...proseOf(page).matchAll(/]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => ({ page, link: link! })),
  );
  const broken = links.filter(({ page, link }) => {
    const [path, anchor] = link.split('#');
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(80);
  expect(broken.map(({ page, link }) => `${page}: ${link}`)).toEqual([]);
});
