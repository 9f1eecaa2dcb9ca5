import type { Box, Direction, Point } from '@paddock/contracts';
import { centreOf, flatten, holdsPoint, intersection, type UiNode } from '@paddock/engine';
import type { Gesture, Stroke } from './phone';
import { isControl } from './tree/nodes';

/** Strokes keep this share away from an area's edges, where the system's own gestures begin. */
const MARGIN = 0.15;
const SWIPE_MS = 150;
const PINCH_MS = 400;
/** Slow enough that a list does not fling past what is being looked for. */
const SCROLL_PIXELS_PER_MS = 1;
const AXES = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;
/** Where in a node to try to touch it, as shares of its sides. */
const SHARES = [0.5, 0.2, 0.8];

/** Where a finger reaches a node, keeping clear of other controls where it can; or the dialog that is in the way. */
export function reach(root: UiNode, node: UiNode): { point?: Point; coveredBy?: UiNode } {
  const box = node.box && intersection(node.box, root.box!);
  if (!box) return {};
  const all = flatten(root);
  const above = all.slice(all.indexOf(node) + 1).filter((other) => other.visible);
  const inside = new Set(flatten(node));
  const coveredBy = above.find((it) => it.role === 'dialog' && !inside.has(it) && holdsPoint(it.box, centreOf(box)));
  if (coveredBy) return { coveredBy };
  const controls = above.filter(isControl);
  const points = SHARES.flatMap((down) =>
    SHARES.map((across) => ({
      x: Math.floor(box.x + box.width * across),
      y: Math.floor(box.y + box.height * down),
    })),
  );
  return { point: points.find((point) => !controls.some((other) => holdsPoint(other.box, point))) ?? points[0] };
}

const moved = ({ x, y }: Point, [dx, dy]: readonly [number, number], by: number): Point => ({
  x: Math.round(x + dx * by),
  y: Math.round(y + dy * by),
});

/** The strokes that scroll or swipe an area. A scroll that is longer than the area takes several. */
export function strokes(kind: 'scroll' | 'swipe', direction: Direction, area: Box, by?: number): Gesture[] {
  const axis = AXES[direction];
  const longest = Math.max(1, (axis[0] ? area.width : area.height) * (1 - 2 * MARGIN));
  const distance = by ?? longest * (kind === 'scroll' ? 0.7 : 1);
  const count = kind === 'scroll' ? Math.min(50, Math.ceil(distance / longest)) : 1;
  const length = Math.min(distance / count, longest);
  // To see what lies below, the finger goes up.
  const half = ((kind === 'scroll' ? -1 : 1) * length) / 2;
  const ms = kind === 'scroll' ? Math.max(SWIPE_MS, Math.round(length / SCROLL_PIXELS_PER_MS)) : SWIPE_MS;
  const centre = centreOf(area);
  return Array(count).fill({ kind: 'swipe', from: moved(centre, axis, -half), to: moved(centre, axis, half), ms });
}

/** The largest area of the screen that has a point at its middle. */
export function areaAround({ x, y }: Point, screen: Box): Box {
  const [dx, dy] = [Math.min(x, screen.width - x), Math.min(y, screen.height - y)];
  return { x: x - dx, y: y - dy, width: 2 * dx, height: 2 * dy };
}

export function pinch(direction: 'open' | 'close', area: Box): Gesture {
  const far = Math.min(area.width, area.height) * (0.5 - MARGIN);
  const [start, end] = direction === 'open' ? [far / 4, far] : [far, far / 4];
  const finger = (side: number): Stroke => ({
    from: moved(centreOf(area), [side, side], start),
    to: moved(centreOf(area), [side, side], end),
  });
  return { kind: 'pinch', strokes: [finger(-1), finger(1)], ms: PINCH_MS };
}
