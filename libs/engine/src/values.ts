import { fillValues } from '@paddock/contracts';
import { Fault } from './fault';
import { compilePattern } from './text';

/** Fills in each `${NAME}` from the first source that has it. */
export function fillWith<T>(value: T, sources: Record<string, string>[]): T {
  return fillValues(value, (name) => {
    const source = sources.find((values) => Object.hasOwn(values, name));
    if (!source) throw new Fault('invalid', `\${${name}} is not set`);
    return source[name]!;
  });
}

/** What a step saves of the text that it read. */
export function extract(text: string | undefined, pattern: string | undefined): string {
  if (text === undefined) throw new Fault('invalid', 'This step reads nothing that could be saved');
  if (pattern === undefined) return text;
  const found = compilePattern(pattern).exec(text);
  if (!found)
    throw new Fault('mismatch', 'The text does not match the "extract" pattern', {
      expected: { regex: pattern },
      observed: text,
    });
  return found[1] ?? found[0];
}
