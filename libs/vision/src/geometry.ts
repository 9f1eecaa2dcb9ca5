// This also runs inside web pages, so it imports nothing but types.
import type { Box, Point } from '@paddock/contracts';

export const shifted = (box: Box, by: Point): Box => ({ ...box, x: box.x + by.x, y: box.y + by.y });

/** How far two boxes reach into each other along each axis. A negative depth is a gap. */
const depthOf = (a: Box, b: Box): Point => ({
  x: Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x),
  y: Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y),
});

/** What two boxes share, which may be empty. */
export function shared(a: Box, b: Box): Box {
  const depth = depthOf(a, b);
  return { x: Math.max(a.x, b.x), y: Math.max(a.y, b.y), width: Math.max(0, depth.x), height: Math.max(0, depth.y) };
}

/** How much of `inner` lies outside `outer` along each axis. */
export function excessOf(inner: Box, outer: Box): Point {
  const { width, height } = shared(inner, outer);
  return { x: inner.width - width, y: inner.height - height };
}

/** The part of a line that its letters surely cross. */
export const coreOf = ({ x, y, width, height }: Box): Box => ({ x, y: y + height / 4, width, height: height / 2 });

const BAND = 128;
/** A box of more bands than this is offered to every search, so that a huge one costs no more than a small one. */
const MOST_BANDS = 32;

/** Things with boxes, found by the horizontal bands that they touch. */
export class Bands<Item extends { box: Box }> {
  private readonly bands = new Map<number, Item[]>();
  private readonly tall: Item[] = [];
  private readonly all: Item[] = [];

  add(item: Item): void {
    this.all.push(item);
    const keys = keysOf(item.box);
    if (!keys) this.tall.push(item);
    for (const key of keys ?? []) {
      if (!this.bands.get(key)?.push(item)) this.bands.set(key, [item]);
    }
  }

  /** The items that reach into a box by more than a pixel. */
  over(box: Box): Item[] {
    const near = keysOf(box)?.flatMap((key) => this.bands.get(key) ?? []);
    const touching = (near ? [...this.tall, ...near] : this.all).filter((item) => {
      const depth = depthOf(item.box, box);
      return depth.x > 1 && depth.y > 1;
    });
    return [...new Set(touching)];
  }
}

function keysOf({ y, height }: Box): number[] | undefined {
  const [first, last] = [Math.floor(y / BAND), Math.floor((y + height) / BAND)];
  return last - first > MOST_BANDS ? undefined : Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** Boxes of text are taller than their letters, so those of neighbouring lines may share this much of their height. */
export const LEADING = 0.4;
export const SLACK = 2;

/** The pairs that lie over each other. */
export function overlapping<Item extends { box: Box }>(
  items: Item[],
  clash: (a: Item, b: Item) => boolean,
  most: number,
): [Item, Item][] {
  const earlier = new Bands<Item>();
  const pairs: [Item, Item][] = [];
  for (const item of items) {
    for (const other of earlier.over(item.box)) {
      const depth = depthOf(item.box, other.box);
      const isDeep = depth.x > SLACK && depth.y > LEADING * Math.min(item.box.height, other.box.height);
      if (isDeep && clash(other, item) && pairs.push([other, item]) === most) return pairs;
    }
    earlier.add(item);
  }
  return pairs;
}
