import type { Point } from '@paddock/contracts';
import { GONE, expose, isAtRest, refuse, type Refusal } from './aim';
import { boxOf } from './dom';
import { handleOf } from './handles';

/** Where a frame's document is drawn in its parent's. */
export interface FramePlace extends Point {
  handle: string;
  scale: number;
}

export function placeOf(frame: Element): FramePlace {
  const box = boxOf(frame);
  const scale = box.width / (frame as HTMLElement).offsetWidth || 1;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return {
    handle: handleOf(frame),
    x: box.x + (frame.clientLeft + parseFloat(paddingLeft)) * scale,
    y: box.y + (frame.clientTop + parseFloat(paddingTop)) * scale,
    scale,
  };
}

/** Carries a point in a frame out to this document, if a pointer there would go into the frame. */
export async function aimThrough(frame: Element, inner: Point): Promise<Point | Refusal> {
  const locate = (): Point => {
    const { x, y, scale } = placeOf(frame);
    return { x: x + inner.x * scale, y: y + inner.y * scale };
  };
  // The browser routes input to frames by what it last drew, so any scrolling must have been drawn.
  expose(frame, locate);
  if (!(await isAtRest(frame)) || !(await isAtRest(frame))) return refuse('moving', 'Its frame is still moving');
  return frame.isConnected ? expose(frame, locate) : GONE;
}
