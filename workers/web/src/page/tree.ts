import type { UiNode } from '@paddock/engine';
import { collapse } from '@paddock/engine/matcher';
import { stateOf } from './describe';
import { boxOf, focusedElement, is, isElement, isEmpty, isEnabled, isFrame, isText, screenBox } from './dom';
import { placeOf, type FramePlace } from './frames';
import { DOCUMENT, handleOf } from './handles';
import { Reading } from './reading';
import { PHRASING, roleOf } from './roles';

const MOST_NODES = 100_000;
const OPTIONS_LISTED = 25;
/** An unnamed picture smaller than this is an icon, and not worth a screenshot. */
const SMALLEST_PICTURE = 48;
const PICTURES = new Set(['canvas', 'embed', 'img', 'object', 'svg', 'video']);
const STATELESS = new Set('cell definition heading img list listitem paragraph rowgroup table term'.split(' '));
const NOTABLE = '[data-testid], [aria-label], [aria-labelledby], [title], [tabindex], [contenteditable], [onclick]';

/** Builds the tree of what is visible. Mere containers are left out, and styled runs of text are joined. */
class TreeBuilder {
  readonly frames: FramePlace[] = [];
  private readonly reading = new Reading();
  private readonly focused = document.hasFocus() ? focusedElement() : undefined;
  private size = 0;

  /** `pinned` gets a node of its own, whatever it is. */
  constructor(private readonly pinned?: Node) {}

  /** Adds to `siblings` an element's node, or the nodes inside it if it needs none. */
  add(element: Element, siblings: UiNode[]): void {
    const { reading } = this;
    const { display, visibility } = reading.style(element);
    if (display === 'none') return;
    const role = roleOf(element);
    const isNotable = element === this.pinned || PICTURES.has(element.localName) || element.matches(NOTABLE);
    const drawn = role === 'combobox' && is(element, 'select') ? [] : reading.drawnChildren(element);
    const hasText = visibility === 'visible' && drawn.some((child) => isText(child) && /\S/.test(child.data));
    const isOneText = hasText && drawn.every((child) => this.isStyledText(child));
    const isWanted = visibility === 'visible' && (role !== 'generic' || isNotable || isOneText);
    const box = isWanted ? reading.box(element) : undefined;
    const node: UiNode | undefined =
      box && !isEmpty(box) ? { handle: handleOf(element), role, box, visible: true } : undefined;
    const children = node ? [] : siblings;

    if (node && isOneText) node.text = collapse(reading.text(element));
    else {
      for (const child of drawn) {
        if (isElement(child)) this.add(child, children);
        else if (hasText && isText(child)) this.addText(child, children);
      }
    }
    if (!node) return;
    if (children.length > 0) node.children = children;
    if (role === 'generic' && isOneText) node.role = 'text';
    if (isNotable || !PHRASING.has(role)) this.detail(element, node, role, isNotable);
    const isIcon = element.localName === 'svg' && !node.name && !node.needsVision && !node.children && !isOneText;
    if (!isIcon || element === this.pinned || node.testId) this.push(node, siblings);
  }

  private detail(element: Element, node: UiNode, role: string, isNotable: boolean): void {
    const { reading } = this;
    node.name = reading.shownName(element);
    if (isNotable || !STATELESS.has(role)) {
      Object.assign(node, stateOf(element, role, reading));
      node.testId = reading.testId(element);
      node.enabled = isEnabled(element);
      if (element === this.focused) node.focused = true;
    }
    if (role === 'combobox' && is(element, 'select')) {
      const labels = [...element.options].map(({ label }) => label);
      node.text = labels.slice(0, OPTIONS_LISTED).join(' | ') + (labels.length > OPTIONS_LISTED ? ' | …' : '');
    }
    if (isFrame(element)) this.frames.push(placeOf(element));
    const isLarge = Math.min(node.box!.width, node.box!.height) >= SMALLEST_PICTURE;
    if (role === 'canvas' || (PICTURES.has(element.localName) && isLarge && !node.name)) node.needsVision = true;
  }

  private isStyledText(node: Node): boolean {
    if (!isElement(node)) return true;
    const { display } = this.reading.style(node);
    if (display === 'none') return true;
    if (node === this.pinned || (display !== 'inline' && display !== 'contents')) return false;
    if (!PHRASING.has(roleOf(node)) || PICTURES.has(node.localName) || node.matches(NOTABLE)) return false;
    return this.reading.drawnChildren(node).every((child) => this.isStyledText(child));
  }

  private addText(text: Text, siblings: UiNode[]): void {
    const words = collapse(text.data);
    const box = words && boxOf(text);
    if (box && !isEmpty(box))
      this.push({ handle: handleOf(text), role: 'text', text: words, box, visible: true }, siblings);
  }

  private push(node: UiNode, siblings: UiNode[]): void {
    if (++this.size > MOST_NODES) throw new Error(`The page shows more than ${MOST_NODES} nodes`);
    siblings.push(node);
  }
}

export function readTree(pinned?: Node): { root: UiNode; frames: FramePlace[] } {
  const builder = new TreeBuilder(pinned);
  const children: UiNode[] = [];
  if (document.documentElement) builder.add(document.documentElement, children);
  const root = {
    handle: `${DOCUMENT}:0`,
    role: 'document',
    name: document.title,
    box: screenBox(),
    visible: true,
    children,
  };
  return { root, frames: builder.frames };
}
