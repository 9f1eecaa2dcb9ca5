import type { Area, Box, Locator } from '@paddock/contracts';
import { findInTree, flatten, unsupported, type StepContext, type UiNode } from '@paddock/engine';
import { callPage } from '../page-calls';
import { boxOf, crop, refuseOversize, toPixels, whole, type Picture } from '../picture';
import { holdsCentre } from '../places';
import { SCREEN_PIXELS } from '../pixels/bitmap';

export interface Scope {
  within?: Area;
  region?: Box;
  ignore?: Area[];
}

const isBox = (area: Area): area is Box => typeof area === 'object' && 'width' in area;

/** One look for the box that a step is limited to, if it is. */
export async function boxOfScope({ within, region }: Scope, context: StepContext): Promise<Box | undefined> {
  if (within === undefined || isBox(within)) return within ?? region;
  const node = await context.one(within);
  if (!node.box) throw unsupported(`pictures of ${context.describe(node)}, which has no box`);
  return node.box;
}

/** Every node that a locator matches, past the few that one `find` describes. */
async function allNodes(locator: Locator, context: StepContext): Promise<UiNode[]> {
  const { nodes, count } = await context.find(locator);
  if (nodes.length === count) return nodes;
  const selector = context.selector(locator);
  const rest = Array.from({ length: count - nodes.length }, (_, index) =>
    context.read(context.surface.find({ selector: { ...selector, nth: nodes.length + index } }, context.progress)),
  );
  return [...nodes, ...(await Promise.all(rest)).flatMap((found) => found.nodes)];
}

/** The boxes of areas. With an `earlier` tree, also where their nodes were then, since they may have moved or gone. */
export async function boxesOf(areas: Area[] = [], context: StepContext, earlier?: UiNode): Promise<Box[]> {
  const boxes: Box[] = [];
  for (const area of areas) {
    if (isBox(area)) {
      boxes.push(area);
      continue;
    }
    const nodes = await allNodes(area, context);
    if (earlier) {
      const handles = new Set(nodes.map(({ handle }) => handle));
      nodes.push(...flatten(earlier).filter(({ handle, visible }) => visible && handles.has(handle)));
      // These fields need the live screen.
      if (!/"(css|image|on)":/.test(JSON.stringify(area)))
        nodes.push(...findInTree(earlier, { selector: context.selector(area) }).nodes);
    }
    boxes.push(...nodes.flatMap((node) => node.box ?? []));
  }
  return boxes;
}

/** What a check of nodes is limited to. */
export interface Reach {
  /** The node that it is within, and that node's box. */
  handle?: string;
  box?: Box;
  /** Whether a thing with this box is in the region, and not ignored. */
  takes(box: Box): boolean;
}

export async function reachOf({ within, region, ignore }: Scope, context: StepContext): Promise<Reach> {
  const node = within === undefined || isBox(within) ? undefined : await context.one(within);
  const isSeenOnly = node?.handle.startsWith('sight:');
  const part = isSeenOnly ? node!.box : within !== undefined && isBox(within) ? within : region;
  const masks = await boxesOf(ignore, context);
  return {
    handle: isSeenOnly ? undefined : node?.handle,
    box: node?.box,
    takes: (box) => (!part || holdsCentre(part, box)) && !masks.some((mask) => holdsCentre(mask, box)),
  };
}

export interface Taken {
  picture: Picture;
  screen: Box;
  /** The scale that the platform drew at, which may be less than the picture's. */
  drawnAt: number;
}

/** A picture of a box or of the whole screen, with secrets painted over and, on the web, no blinking caret. */
export async function takePicture(context: StepContext, box?: Box, scale?: number): Promise<Taken> {
  // A page that cannot be read can still be pictured.
  const hidden = context.surface.isolated ? await callPage(context, undefined, 'hideCaret').catch(() => []) : [];
  try {
    return await capturePart(context, box, scale);
  } finally {
    if (hidden.some(({ value }) => value)) await callPage(context, undefined, 'showCaret').catch(() => {});
  }
}

async function capturePart(context: StepContext, box?: Box, scale?: number): Promise<Taken> {
  let source = whole(await context.capture());
  const screen = boxOf(source);
  const part = toPixels(box ?? screen, source);
  const zoom = (scale ?? source.scale) / source.scale;
  if (part && zoom !== 1 && context.surface.capabilities.captureScale) {
    refuseOversize(Math.round(part.width * zoom), Math.round(part.height * zoom), 'The picture');
    if (source.width * source.height * zoom ** 2 <= SCREEN_PIXELS) source = whole(await context.capture({ scale }));
  }
  return { picture: await crop(source, box ?? screen, scale), screen, drawnAt: source.scale };
}
