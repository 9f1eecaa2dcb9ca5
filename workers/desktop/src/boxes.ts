import type { Box, Point } from '@paddock/contracts';
import { areaOf, intersection } from '@paddock/engine';

export const overlapOf = (a: Box, b: Box): number => areaOf(intersection(a, b));

/** A box counted from `origin`, in units `factor` times as fine. */
export function rescale(box: Box, origin: Point, factor: number): Box {
  const x = Math.round((box.x - origin.x) * factor);
  const y = Math.round((box.y - origin.y) * factor);
  return {
    x,
    y,
    width: Math.round((box.x + box.width - origin.x) * factor) - x,
    height: Math.round((box.y + box.height - origin.y) * factor) - y,
  };
}
