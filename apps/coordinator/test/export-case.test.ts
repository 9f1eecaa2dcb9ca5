import { fillValues } from '@paddock/contracts';
import fc from 'fast-check';
import { parse } from 'yaml';
import { exportCase } from '../src/leases/export-case';

const exported = (texts) =>
  parse(
    exportCase(
      { target: { platform: 'web' } },
      texts.map((type) => ({ status: 'passed', step: { type } })),
    ),
  ).steps.map(({ type }) => type);
const typedBy = (texts) => texts.map((text) => fillValues(text, (name) => `<${name}>`)).join('');

test('keys that were typed one by one become one step', () => {
  expect(exported(['H', 'e', 'y'])).toEqual(['Hey']);
});

test('joined steps type what they typed apart', () => {
  const text = fc.string({ unit: fc.constantFrom('$', '{', '}', 'A', '${A}', '$${'), minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 5 }), (texts) => {
      expect(typedBy(exported(texts))).toBe(typedBy(texts));
    }),
    { seed: 1, numRuns: 500 },
  );
});
