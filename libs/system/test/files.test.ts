import { decodeText, isInside } from '../src/files';

const TEXT = 'Café 茶';

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16, little end first', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['UTF-16, big end first', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
])('%s reads the same', (_, bytes) => expect(decodeText(bytes)).toBe(TEXT));

test.each(['/a/b', '/a/b/', '/a/c/../b'])('%s holds itself and what is under it, however that is written', (folder) => {
  const inside = ['/a/b', '/a/b/', '/a/b/c', '/a/b/..c', '/a/c/../b/c'];
  const outside = ['/a', '/a/bc', '/a/b/..', '/a/b/../c', '/a/b/c/../../bc', '/c/a/b'];
  expect([...inside, ...outside].filter((path) => isInside(path, folder))).toEqual(inside);
});

test('the root holds everything', () => expect(isInside('/a', '/')).toBe(true));
