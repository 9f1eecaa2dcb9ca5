// That the reference lacks nothing is checked by `npm run reference -- --check`. This checks that it is not wrong.
import { ROUTES, Step, validate, verbOf, VERBS } from '@paddock/contracts';
import { EXAMPLES } from '@paddock/contracts/reference';
import { readFileSync } from 'node:fs';

const read = (path: string): string => readFileSync(path, 'utf8');

test("the steps in the skill's tables are valid", () => {
  const rows = [...read('skills/paddock/SKILL.md').matchAll(/^\|.*/gm)];
  const steps = rows.flatMap(([row]) => row.match(/(?<=`){".*?}(?=`)/g) ?? []).map((text) => JSON.parse(text));
  expect(steps.map((step) => verbOf(validate(Step, step))).length).toBeGreaterThan(8);
});

test('each example is a valid step of its own verb', () => {
  expect(Object.values(EXAMPLES).map((step) => verbOf(validate(Step, step)))).toEqual(Object.keys(EXAMPLES));
});

test('the reference names no verb, option or call that does not exist', () => {
  const page = read('docs/reference/steps.md');
  const sections = page.slice(page.indexOf('## Actions'), page.indexOf('## Keys of a case')).split(/^### /m).slice(1);
  const keys = sections.flatMap((section) =>
    [...section.matchAll(/^\| `(\w+)\??`/gm)].map(([, key]) => `${section.split('\n', 1)[0]}.${key}`),
  );
  const real = Object.entries(VERBS).flatMap(([verb, { schema }]) =>
    Object.keys(schema.shape).map((key) => `${verb}.${key}`),
  );
  const calls = [...read('docs/reference/api.md').matchAll(/^### `(.*)`$/gm)].map(([, key]) => key!);
  expect(Math.min(keys.length, calls.length)).toBeGreaterThan(40);
  expect([...keys.filter((key) => !real.includes(key)), ...calls.filter((key) => !(key in ROUTES))]).toEqual([]);
});
