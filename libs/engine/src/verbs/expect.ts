import {
  clip,
  describeLocator,
  inline,
  isProperty,
  type Locator,
  type Property,
  type StepOf,
  type TextMatch,
} from '@paddock/contracts';
import { isDeepStrictEqual } from 'node:util';
import { Fault, unsupported, type FaultDetails } from '../fault';
import type { Finished, Handler } from '../handler';
import { fieldsOf, NotYet, type StepContext } from '../step-context';
import type { Found, UiNode } from '../surface';
import { collapse, compilePattern, textTest } from '../text';

type Expectation = StepOf<'expect'>;

const OBSERVED_LENGTH = 2_000;
const NODE_CONDITIONS = ['text', 'contains', 'value', 'enabled', 'checked', 'focused', 'attribute', 'style'] as const;
type NodeCondition = (typeof NODE_CONDITIONS)[number];

const isTextMatch = (value: unknown): value is TextMatch =>
  typeof value === 'string' || (typeof value === 'object' && value !== null && 'regex' in value);

/** Whether an observation is as expected. An object constrains only the keys that it lists. */
function holds(expected: unknown, observed: unknown): boolean {
  if (Array.isArray(observed) && !Array.isArray(expected)) return observed.some((item) => holds(expected, item));
  if (isTextMatch(expected)) return typeof observed === 'string' && textTest(expected)(observed);
  if (typeof expected !== 'object' || expected === null || Array.isArray(expected))
    return isDeepStrictEqual(expected, observed);
  if (typeof observed !== 'object' || observed === null) return false;
  return Object.entries(expected).every(([key, value]) => holds(value, Reflect.get(observed, key)));
}

function observe(condition: NodeCondition, step: Expectation, node: UiNode): unknown {
  const pick = (wanted: object, from: Record<string, string> = {}): object =>
    Object.fromEntries(Object.keys(wanted).map((key) => [key, Object.hasOwn(from, key) ? from[key] : null]));
  if (condition === 'text' || condition === 'contains') return collapse(node.text ?? '');
  if (condition === 'attribute') return pick(step.attribute!, node.attributes);
  if (condition === 'style') return pick(step.style!, node.style);
  return node[condition];
}

function meets(condition: NodeCondition, step: Expectation, observed: unknown): boolean {
  if (condition === 'contains') return textTest(step.contains!, { part: true })(observed as string);
  // Spaces in a field are part of what was typed.
  if (condition === 'value') return textTest(step.value!, { tidy: (text) => text })(observed as string | undefined);
  return holds(step[condition], observed);
}

function shown(observed: unknown, context: StepContext): unknown {
  if (typeof observed !== 'string') return observed ?? 'no such state';
  return clip(context.target.recorder.redactor.text(observed), OBSERVED_LENGTH);
}

function mismatch(what: string, expected: unknown, observed: unknown, more?: FaultDetails): NotYet {
  return new NotYet('mismatch', `Expected ${what} ${inline(expected)}, but saw ${clip(inline(observed), 300)}`, {
    expected,
    observed,
    ...more,
  });
}

/** The number of errors alone says little. */
async function firstError(context: StepContext): Promise<string | undefined> {
  const error = (await context.read(context.surface.logs!(context.progress))).find(({ level }) => level === 'error');
  return error && `The first error is ${inline(clip(context.target.recorder.redactor.text(error.text), 300))}`;
}

async function expectProperties(wanted: [Property, unknown][], context: StepContext): Promise<Finished> {
  const { surface, progress } = context;
  const lacking = wanted.find(([name]) => !surface.capabilities.properties?.includes(name));
  if (lacking) throw unsupported(`expecting "${lacking[0]}"`);
  const absence = wanted.every(([name, expected]) => name === 'consoleErrors' && expected === 0);
  const level = wanted.every(([name]) => surface.capabilities.programmatic?.includes(name))
    ? 'programmatic'
    : undefined;
  return context.poll(async () => {
    let finished: Finished = {};
    for (const [name, expected] of wanted) {
      const value = await context.read(surface.property!(name, progress));
      const observed = shown(value, context);
      if (!holds(expected, value))
        throw mismatch(`${name} to be`, expected, observed, {
          hint: name === 'consoleErrors' ? await firstError(context) : undefined,
        });
      finished = { expected, observed, read: typeof value === 'string' ? value : inline(value) };
    }
    return { ...finished, absence, level };
  });
}

/** A node that has a box counts as visible, but a reader should know if nobody could see it. */
function warningOf(locator: Locator, { nodes, count }: Found): Finished['output'] {
  if (count === 0 || nodes.length < count || !nodes.every((node) => node.unseen)) return undefined;
  return { warnings: [`${describeLocator(locator)} is there but cannot be seen: ${nodes[0]!.unseen}`] };
}

async function expectCount(locator: Locator, expected: number, context: StepContext): Promise<Finished> {
  const found = await context.find(locator, { sight: true });
  // A page that draws a node anew leaves its ref stale while the same thing is still on the screen.
  if (found.count === 0 && fieldsOf(locator).ref !== undefined) {
    const fault = await context.absence(locator, found);
    if (fault.code === 'stale_ref')
      throw new Fault(fault.code, fault.message, { hint: 'To check that it has gone, name it by its role or text.' });
  }
  if (found.count !== expected) {
    const candidates = found.nodes.map((node) => context.describe(node));
    throw mismatch(`the number of visible nodes matching ${describeLocator(locator)} to be`, expected, found.count, {
      candidates,
    });
  }
  if (found.partial) throw new Fault('read_failed', `Not everything could be read: ${found.partial}`);
  return {
    expected,
    observed: found.count,
    read: String(found.count),
    absence: expected === 0,
    output: warningOf(locator, found),
  };
}

async function expectNode(locator: Locator, step: Expectation, context: StepContext): Promise<Finished> {
  const conditions = NODE_CONDITIONS.filter((condition) => step[condition] !== undefined);
  const found = await context.find(locator, {
    attributes: Object.keys(step.attribute ?? {}),
    style: Object.keys(step.style ?? {}),
    // These two are how to check that something has been faded out or folded away.
    sight: !step.style && !step.attribute,
  });
  const [node] = found.nodes;
  if (!node) throw await context.absence(locator, found);
  if (found.count > 1 && (conditions.length > 0 || step.save)) throw context.ambiguity(locator, found, NotYet);

  let finished: Finished = { expected: 'visible', observed: 'visible' };
  for (const condition of conditions) {
    const value = observe(condition, step, node);
    finished = { expected: step[condition], observed: shown(value, context) };
    if (meets(condition, step, value)) continue;
    throw mismatch(
      condition === 'contains' ? 'text containing' : `${condition} to be`,
      finished.expected,
      finished.observed,
    );
  }
  const text = collapse(node.text ?? '');
  return {
    ...finished,
    output: warningOf(locator, found),
    read: step.value === undefined ? text || (node.value ?? '') : node.value,
  };
}

/** A pattern that finds something in an empty text, with no anchor or lookaround, finds the same in every text. */
const matchesAnything = (match: unknown): boolean =>
  isTextMatch(match) &&
  typeof match !== 'string' &&
  !/[$^]|\\B|\(\?<?[=!]/.test(match.regex) &&
  compilePattern(match.regex, match.flags).test('');

export const expect: Handler<'expect'> = (step, context) => {
  const subject = step.expect;
  const properties = typeof subject === 'string' ? [] : Object.entries(subject).filter(([key]) => isProperty(key));
  const loose = properties.length > 0 ? properties.map(([, match]) => match) : [step.text, step.contains, step.value];
  if (!step.save && loose.some(matchesAnything))
    throw new Fault('invalid', 'The pattern matches every text, so this check could never fail');
  if (properties.length > 0) return expectProperties(properties as [Property, unknown][], context);
  // The schema refuses these as written, but a value may have turned out empty.
  if ([subject, fieldsOf(subject).contains, step.contains].some((text) => typeof text === 'string' && !collapse(text)))
    throw new Fault('invalid', 'The text to look for is empty, so this check could never fail');
  const count = step.visible === false ? 0 : step.count;
  return context.poll(async () => {
    const counted = count === undefined ? undefined : await expectCount(subject, count, context);
    return counted && !NODE_CONDITIONS.some((condition) => condition in step)
      ? counted
      : expectNode(subject, step, context);
  });
};
