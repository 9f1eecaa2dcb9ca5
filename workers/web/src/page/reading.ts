import type { Box } from '@paddock/contracts';
import type { Selector } from '@paddock/engine';
import type { NodeReader } from '@paddock/engine/matcher';
import {
  boxOf,
  childrenOf,
  elementAt,
  elementOf,
  elementsUnder,
  is,
  isElement,
  isEmpty,
  isInside,
  isText,
  liveStyle,
  parentOf,
} from './dom';
import { handleOf, nodeOf } from './handles';
import { labelsOf, nameOf, referencedLabels } from './names';
import { NAMED_BY_CONTENT, roleOf, TABLE_PARTS } from './roles';

interface Style {
  display: string;
  visibility: string;
}

/** Elements whose children are not drawn as text. */
const OPAQUE = new Set('audio canvas desc iframe noscript script style textarea title video'.split(' '));
const LABELABLE = new Set('button input meter output progress select textarea'.split(' '));

function cached<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make()));
  return value;
}

/** How the matcher sees this document. It remembers what it read, so each serves one synchronous look. */
export class Reading implements NodeReader<Node> {
  private readonly styles = new Map<Element, Style>();
  private readonly texts = new Map<Element, string>();
  private readonly labelsByRoot = new Map<Node, Map<Element | null, Element[]>>();

  children = childrenOf;
  parent = parentOf;
  handle = handleOf;

  style(element: Element): Style {
    return cached(this.styles, element, () => {
      const { display, visibility } = liveStyle(element);
      return { display, visibility };
    });
  }

  breaksText(element: Element): boolean {
    const { display } = this.style(element);
    return (display !== 'inline' && display !== 'contents' && display !== 'none') || is(element, 'br');
  }

  /** The children that can be drawn. */
  drawnChildren(element: Element): Node[] {
    if (OPAQUE.has(element.localName)) return [];
    const children = childrenOf(element);
    if (is(element, 'details') && !element.open) return children.filter((child) => is(child, 'summary'));
    return element.getAttribute('hidden') === 'until-found' ? [] : children;
  }

  box(node: Node): Box {
    if (!isElement(node) || this.style(node).display !== 'contents') return boxOf(node);
    const boxes = childrenOf(node).map((child) => this.box(child));
    return boxes.find((box) => !isEmpty(box)) ?? boxOf(node);
  }

  visible(node: Node): boolean {
    if (!isElement(node)) return this.style(elementOf(node)).visibility === 'visible' && !isEmpty(boxOf(node));
    if (this.style(node).display === 'contents') return childrenOf(node).some((child) => this.visible(child));
    return this.style(node).visibility === 'visible' && node.checkVisibility() && !isEmpty(boxOf(node));
  }

  role(node: Node): string {
    return isElement(node) ? roleOf(node) : 'text';
  }

  name(node: Node): string | undefined {
    return (isElement(node) && nameOf(node, this)) || undefined;
  }

  shownName(node: Node): string | undefined {
    if (!isElement(node)) return undefined;
    const role = roleOf(node);
    return nameOf(node, this, NAMED_BY_CONTENT.has(role) && !TABLE_PARTS.has(role)) || undefined;
  }

  text(node: Node): string {
    if (!isElement(node)) return isText(node) ? node.data : '';
    return cached(this.texts, node, () => {
      const { display, visibility } = this.style(node);
      if (display === 'none') return '';
      const shown = visibility === 'visible';
      if (is(node, 'input')) return shown && /^(button|reset|submit)$/.test(node.type) ? node.value : '';
      if (is(node, 'select') && roleOf(node) === 'combobox') return (shown && node.selectedOptions[0]?.label) || '';
      let text = '';
      for (const child of this.drawnChildren(node)) {
        if (isElement(child)) text += this.breaksText(child) ? ` ${this.text(child)} ` : this.text(child);
        else if (shown) text += this.text(child);
      }
      return text;
    });
  }

  /** One pass over the labels: asking each field for its own would read the whole document each time. */
  nativeLabels(element: Element): Element[] {
    if (!LABELABLE.has(element.localName)) return [];
    const root = element.getRootNode() as Document;
    const byControl = cached(this.labelsByRoot, root, () => {
      const found = new Map<Element | null, Element[]>();
      for (const label of root.querySelectorAll('label')) cached(found, label.control, () => []).push(label);
      return found;
    });
    return byControl.get(element) ?? [];
  }

  labellers(node: Node): Element[] {
    return isElement(node) ? [...referencedLabels(node), ...this.nativeLabels(node)] : [];
  }

  labels(node: Node): string[] {
    return isElement(node) ? labelsOf(node, this) : [];
  }

  placeholder(node: Node): string | undefined {
    return (isElement(node) && node.getAttribute('placeholder')) || undefined;
  }

  testId(node: Node): string | undefined {
    return (isElement(node) && node.getAttribute('data-testid')) || undefined;
  }

  matchesCss(node: Node, css: string): boolean {
    return isElement(node) && node.matches(css);
  }

  narrow(scope: Node, { ref, point, within, ...others }: Selector): Node[] {
    const isBarePoint = point && Object.keys(others).length === 0;
    if (ref === undefined && !isBarePoint) return elementsUnder(scope);
    const node = ref === undefined ? elementAt(point!) : nodeOf(ref);
    return node && (scope === document || isInside(parentOf(node), scope)) ? [node] : [];
  }
}
