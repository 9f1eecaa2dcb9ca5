import { findInTree, flatten } from '@paddock/engine';
import { driveSurface } from '@paddock/testing';
import fc from 'fast-check';

let handles = 0;

export const node = (role, fields = {}, ...children) => ({
  handle: `h${++handles}`,
  role,
  visible: true,
  ...fields,
  children,
});
export const text = (words, fields = {}) => node('text', { text: words, ...fields });
export const button = (name, fields = {}) => node('button', { name, text: name, ...fields });
export const screen = (...children) => node('document', {}, ...children);
export const copy = (tree) => ({ ...tree, children: tree.children.map(copy) });

/** A screen that is only a tree. A test changes `root`, and the fields below, to play the application. */
class MemorySurface {
  capabilities = { actions: ['click', 'fill', 'press'], properties: ['title', 'consoleErrors'], patienceMs: 60_000 };
  /** The actions that landed. */
  acts = [];
  properties = { title: 'Shop', consoleErrors: 0 };
  /** What a click on a node does, by its name. */
  onClick = {};
  /** How many of the next reads throw. */
  failingReads = 0;
  partial = undefined;

  constructor(root) {
    this.root = root;
  }

  async tree() {
    if (this.failingReads-- > 0) throw new Error('the dump was empty');
    return copy(this.root);
  }

  async find(query) {
    return { ...findInTree(await this.tree(), query), partial: this.partial };
  }

  async property(name) {
    return this.properties[name];
  }

  async act(action) {
    const handle = (action.node ?? action.at?.node)?.handle;
    const target = flatten(this.root).find((candidate) => candidate.handle === handle);
    if (target?.coveredBy) return { done: false, code: 'covered', reason: `${target.coveredBy} covers it` };
    this.acts.push([action.kind, target?.name, action.text].filter(Boolean).join(' '));
    if (action.kind === 'fill') target.value = action.text;
    if (action.kind === 'click') this.onClick[target?.name]?.(target);
    return { done: true };
  }

  remove(name) {
    for (const parent of flatten(this.root)) parent.children = parent.children.filter((child) => child.name !== name);
  }

  async close() {}
}

export function drive(root, options) {
  const harness = driveSurface(new MemorySurface(root), options);
  /** Runs one step with little patience, for tests of what happens when time is up. */
  const hurry = async (step) => (await harness.run([{ ...step, timeout: '30ms' }]))[0];
  return { ...harness, hurry };
}

export const SEEDED = { seed: 20_270_103, numRuns: 150 };
export const ROLES = ['generic', 'text', 'button', 'list', 'listitem'];

/** Trees whose names and texts are drawn from `words`. */
export function trees(words) {
  const fields = fc.record(
    { name: words, text: words, testId: words, visible: fc.constantFrom(true, true, true, false) },
    { requiredKeys: [] },
  );
  const subtree = fc.memo((depth) =>
    fc
      .tuple(fc.constantFrom(...ROLES), fields, depth > 1 ? fc.array(subtree(), { maxLength: 3 }) : fc.constant([]))
      .map(([role, own, children]) => node(role, own, ...children)),
  );
  return fc.array(subtree(4), { maxLength: 5 }).map((children) => screen(...children));
}
