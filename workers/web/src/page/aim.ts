// Whether a pointer may go to a node, and the guard that keeps a press from landing on any other.
import type { Point } from '@paddock/contracts';
import type { Outcome } from '@paddock/engine';
import { sketch } from './describe';
import { boxOf, closest, elementAt, elementOf } from './dom';
import { reaches, visibleCentre } from './hit';
import { Reading } from './reading';
import { nextFrame } from './waits';

export type Refusal = Extract<Outcome, { done: false }>;
export const refuse = (code: Refusal['code'], reason: string): Refusal => ({ done: false, code, reason });
export const GONE = refuse('not_found', 'The node has left the page');

const ALIGNMENTS = [undefined, 'center', 'end', 'start'] as const;
/** An animation may stand still for a frame, at its start or where it turns. */
const FRAMES_OF_REST_WHILE_ANIMATED = 3;

export function scrollTo(node: Node, block: ScrollLogicalPosition): void {
  const drawn = closest(node, (element) => getComputedStyle(element).display !== 'contents');
  drawn?.scrollIntoView({ block, inline: block === 'center' ? block : 'nearest', behavior: 'instant' });
}

/** Finds a point that reaches a node, scrolling only if it must: a sticky bar may cover it in one place and not in another. */
export function expose(node: Node, pointOf: (reading: Reading) => Point | undefined): Point | Refusal {
  let cover: Element | undefined;
  for (const alignment of ALIGNMENTS) {
    if (alignment) scrollTo(node, alignment);
    const point = pointOf(new Reading());
    const hit = point && elementAt(point);
    if (hit && reaches(hit, node)) return point;
    cover ??= hit;
  }
  const reading = new Reading();
  const what = sketch(elementOf(node), reading);
  return refuse('covered', cover ? `${sketch(cover, reading)} covers ${what}` : `${what} cannot be scrolled into view`);
}

export async function isAtRest(node: Node): Promise<boolean> {
  const place = (): string => JSON.stringify(boxOf(node));
  const before = place();
  const isAnimated = closest(node, (up) => up.getAnimations().some(({ playState }) => playState === 'running'));
  for (let frames = isAnimated ? FRAMES_OF_REST_WHILE_ANIMATED : 1; frames > 0; frames--) {
    await nextFrame();
    if (place() !== before) return false;
  }
  return true;
}

function exposeCentre(node: Node): Point | Refusal {
  const direct = expose(node, (reading) => visibleCentre(node, reading));
  if (!('done' in direct)) return direct;
  // A styled checkbox hides its input, and people press its label.
  const [label] = new Reading().nativeLabels(elementOf(node));
  const byLabel = label && expose(label, (reading) => visibleCentre(label, reading));
  return byLabel && !('done' in byLabel) ? byLabel : direct;
}

/** Where to point at a node that is visible, at rest and not covered. */
export async function aim(node: Node): Promise<Point | Refusal> {
  const atRest = await isAtRest(node);
  if (!node.isConnected || !new Reading().visible(node)) return GONE;
  return atRest ? exposeCentre(node) : refuse('moving', `${sketch(elementOf(node), new Reading())} is still moving`);
}

const PRESS_EVENTS = 'pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu'.split(' ');
let guarded: { target?: Node; landed?: true | Refusal } | undefined;

function intercept(event: Event): void {
  if (!guarded || !event.isTrusted) return;
  const hit = event.composedPath()[0] as Node;
  guarded.landed ??=
    (guarded.target && reaches(hit, guarded.target)) ||
    refuse('covered', `${sketch(elementOf(hit) ?? document.documentElement, new Reading())} came under the pointer`);
  if (guarded.landed === true) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Called before the page's scripts, so as to hear each event first, and again in case `document.open` dropped it. */
export function listen(): void {
  for (const type of PRESS_EVENTS) addEventListener(type, intercept, true);
}

/** Until `release`, swallows a press that begins anywhere but on `target`: the page may change as the pointer arrives. */
export function guard(target?: Node): void {
  listen();
  guarded = { target };
}

/** What became of the press, or `null` if this document saw none. */
export function release(): true | Refusal | null {
  const landed = guarded?.landed ?? null;
  guarded = undefined;
  return landed;
}
