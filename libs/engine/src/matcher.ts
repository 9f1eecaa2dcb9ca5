// The one matcher. It also runs inside web pages, so it imports nothing but types and `text`.
import type { Box, Point } from '@paddock/contracts';
import type { Selector } from './surface';
import { textTest } from './text';

export { collapse } from './text';

/** How the matcher reads a platform's own nodes. It asks only for what a selector needs, cheapest first. */
export interface NodeReader<N> {
  children(node: N): Iterable<N>;
  parent(node: N): N | undefined;
  handle(node: N): string | undefined;
  visible(node: N): boolean;
  role(node: N): string;
  name(node: N): string | undefined;
  /** The name that a tree shows, where that differs: a table's row has one, but it only repeats its cells. */
  shownName?(node: N): string | undefined;
  /** All the node's visible text, its descendants' too. */
  text(node: N): string | undefined;
  labels(node: N): string[];
  /** The nodes whose text labels this one. */
  labellers(node: N): N[];
  placeholder(node: N): string | undefined;
  testId(node: N): string | undefined;
  box(node: N): Box | undefined;
  matchesCss?(node: N, css: string): boolean;
  /** A shortcut: in reading order, descendants of `scope` that include every match. */
  narrow?(scope: N, selector: Selector): Iterable<N> | undefined;
}

export interface Matches<N> {
  nodes: N[];
  scopeMissing?: boolean;
}

export const holdsPoint = (box: Box | undefined, { x, y }: Point): boolean =>
  !!box && x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height;

function descendants<N>(scope: N, reader: NodeReader<N>): N[] {
  const all: N[] = [];
  const stack = [...reader.children(scope)].reverse();
  while (stack.length > 0) {
    const node = stack.pop()!;
    all.push(node);
    for (const child of [...reader.children(node)].reverse()) stack.push(child);
  }
  return all;
}

function hasAncestorIn<N>(node: N, set: Set<N>, reader: NodeReader<N>): boolean {
  for (let up = reader.parent(node); up; up = reader.parent(up)) if (set.has(up)) return true;
  return false;
}

function innermost<N>(nodes: N[], reader: NodeReader<N>): N[] {
  const outer = new Set<N>();
  for (const node of nodes)
    for (let up = reader.parent(node); up && !outer.has(up); up = reader.parent(up)) outer.add(up);
  return nodes.filter((node) => !outer.has(node));
}

/** A field and its label share their words, and it is the field that a step means. */
function withoutLabellers<N>(nodes: N[], reader: NodeReader<N>): N[] {
  const labellersOf = new Map(nodes.map((node) => [node, reader.labellers(node)]));
  const labellers = new Set([...labellersOf.values()].flat());
  const isLabel = (node: N): boolean => labellers.has(node) || hasAncestorIn(node, labellers, reader);
  return nodes.filter((node) => labellersOf.get(node)!.length > 0 || !isLabel(node));
}

function testsFor<N>(selector: Selector, reader: NodeReader<N>, hidden: boolean): ((node: N) => boolean)[] {
  const { ref, css, role, point } = selector;
  const tests: ((node: N) => boolean)[] = [];
  const byText = (
    key: 'testId' | 'placeholder' | 'label' | 'text' | 'contains' | 'name' | 'textOrName',
    ...readings: ((node: N) => string | string[] | undefined)[]
  ): void => {
    const wanted = selector[key];
    if (wanted === undefined) return;
    const test = textTest(wanted, { part: key === 'contains' });
    const passes = (text: string | string[] | undefined): boolean =>
      Array.isArray(text) ? text.some(test) : test(text);
    tests.push((node) => readings.some((read) => passes(read(node))));
  };
  const text = (node: N): string | undefined => reader.text(node);
  const name = (node: N): string | undefined => reader.name(node);

  if (ref !== undefined) tests.push((node) => reader.handle(node) === ref);
  if (css !== undefined) tests.push((node) => reader.matchesCss!(node, css));
  if (role !== undefined) tests.push((node) => reader.role(node) === role);
  byText('testId', (node) => reader.testId(node));
  byText('placeholder', (node) => reader.placeholder(node));
  byText('label', (node) => reader.labels(node));
  byText('text', text);
  byText('contains', text);
  byText('name', name);
  byText('textOrName', text, (node) => (reader.shownName ? reader.shownName(node) : name(node)));
  if (point) tests.push((node) => holdsPoint(reader.box(node), point));
  if (!hidden) tests.push((node) => reader.visible(node));
  return tests;
}

/** Without one of these, a selector is true of a node's ancestors as well, and means the innermost. */
const PINNING = ['ref', 'css', 'role', 'testId', 'placeholder', 'label'] as const;

export const meansInnermost = (selector: Selector): boolean => PINNING.every((key) => selector[key] === undefined);

export const nthOf = <N>(nodes: N[], { nth }: Selector): N[] => (nth === undefined ? nodes : nodes.slice(nth, nth + 1));

/** The descendants of some scopes that a selector picks, in reading order. Its `within` and `nth` are left to the caller. */
export function matchInside<N>(scopes: N[], selector: Selector, reader: NodeReader<N>, hidden = false): N[] {
  const outer = new Set(scopes);
  const tests = testsFor(selector, reader, hidden);
  let nodes: N[] = [];
  for (const scope of outer) {
    if (hasAncestorIn(scope, outer, reader)) continue;
    for (const node of reader.narrow?.(scope, selector) ?? descendants(scope, reader)) {
      if (tests.every((test) => test(node))) nodes.push(node);
    }
  }
  if (nodes.length > 1 && meansInnermost(selector)) {
    nodes = innermost(nodes, reader);
    if (selector.textOrName !== undefined) nodes = withoutLabellers(nodes, reader);
    // Later nodes are drawn over earlier ones.
    if (selector.point) nodes = nodes.slice(-1);
  }
  return nodes;
}

/** The descendants of `root` that a selector picks, in reading order. */
export function match<N>(root: N, selector: Selector, reader: NodeReader<N>, hidden = false): Matches<N> {
  const scopes = selector.within ? match(root, selector.within, reader, hidden).nodes : [root];
  if (scopes.length === 0) return { nodes: [], scopeMissing: true };
  return { nodes: nthOf(matchInside(scopes, selector, reader, hidden), selector) };
}
