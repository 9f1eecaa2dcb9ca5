// Whether a node is at rest: it is in the same place at two times that are a frame or more apart.
import type { Box } from '@paddock/contracts';
import { boxOf, closest } from './dom';
import { nextFrame } from './waits';

const FRAME_MS = 17;
/** An animation may stand still for a frame, at its start or where it turns. */
const FRAMES_OF_REST_WHILE_ANIMATED = 3;
/** Any of these may set off a movement that has not begun yet. */
const INPUT_EVENTS = ['pointermove', 'pointerdown', 'keydown', 'input'];

let seen: { places: WeakMap<Node, Box>; at: number } | undefined;
const placeOf = (node: Node): string => JSON.stringify(boxOf(node));
const forget = (): void => (seen = undefined);

/** A tree serves as the first of the two looks, so an agent that clicks what it has just read waits for no frame. */
export function rememberPlaces(places: WeakMap<Node, Box>): void {
  seen = { places, at: performance.now() };
  for (const type of INPUT_EVENTS) addEventListener(type, forget, true);
}

const isAnimated = (node: Node): boolean =>
  !!closest(node, (up) => up.getAnimations().some(({ playState }) => playState === 'running'));

export function hasRestedSinceTree(node: Node): boolean {
  const earlier = seen && performance.now() - seen.at >= FRAME_MS && seen.places.get(node);
  return JSON.stringify(earlier) === placeOf(node) && !isAnimated(node);
}

export async function isAtRest(node: Node): Promise<boolean> {
  const before = placeOf(node);
  for (let frames = isAnimated(node) ? FRAMES_OF_REST_WHILE_ANIMATED : 1; frames > 0; frames--) {
    await nextFrame();
    if (placeOf(node) !== before) return false;
  }
  return true;
}
