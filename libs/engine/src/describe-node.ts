import { clip, type TextMatch } from '@paddock/contracts';
import { distance } from 'fastest-levenshtein';
import type { Selector, UiNode } from './surface';
import { collapse } from './text';
import { flatten, treeReader } from './tree';

const quote = (text: string, length: number): string => JSON.stringify(clip(collapse(text), length));

/** A node on one line. Text from the application is always quoted, so it cannot pose as a ref or another line. */
export function describeNode(node: UiNode, { ref = '', length = 80 } = {}): string {
  const text = collapse(node.text ?? '');
  const name = collapse(node.name ?? '');
  return [
    node.role,
    name && quote(name, length),
    text && text !== name && quote(text, length),
    ref && `[${ref}]`,
    node.value && `value=${quote(node.value, length)}`,
    node.placeholder && node.placeholder !== name && `placeholder=${quote(node.placeholder, length)}`,
    node.testId && `testId=${quote(node.testId, length)}`,
    node.checked && (node.checked === 'mixed' ? 'mixed' : 'checked'),
    node.enabled === false && 'disabled',
    node.focused && 'focused',
    node.selected && 'selected',
    node.expanded !== undefined && (node.expanded ? 'expanded' : 'collapsed'),
    !node.visible && 'hidden',
    node.needsVision && '(needs vision: take a screenshot)',
  ]
    .filter(Boolean)
    .join(' ');
}

function likeness(wanted: string, seen: string | undefined): number {
  if (!seen) return 0;
  const [a, b] = [wanted, seen].map((text) => collapse(text.slice(0, 200)).toLowerCase()) as [string, string];
  const edits = 1 - distance(a, b) / Math.max(a.length, b.length, 1);
  return b.includes(a) ? Math.max(edits, 0.6) : edits;
}

/** The nodes that a selector which found nothing most nearly describes. */
export function closestNodes(root: UiNode, selector: Selector, count = 5): UiNode[] {
  const { textOrName, text, name, contains, label, placeholder, testId, role } = selector;
  const wanted = [textOrName, text, name, contains, label, placeholder, testId]
    .filter((field): field is TextMatch => field !== undefined)
    .map((field) => (typeof field === 'string' ? field : field.regex));
  const reader = treeReader(root);
  return flatten(root)
    .slice(1)
    .map((node) => (node.role === role ? { ...node, text: reader.text(node) } : node))
    .map((node) => {
      const seen = [node.name, node.text, node.label, node.placeholder, node.testId, node.value];
      const best = Math.max(0, ...wanted.flatMap((words) => seen.map((field) => likeness(words, field))));
      return { node, score: best + (node.role === role ? 0.4 : 0) };
    })
    .filter(({ score }) => score >= 0.3)
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ node }) => node);
}
