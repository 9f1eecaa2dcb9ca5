// Decides where a pointer or a key would really land, before any is sent.
import type { Box, Direction, Point } from '@paddock/contracts';
import { centreOf, describeNode, flatten, holdsPoint, intersection, NotYet } from '@paddock/engine';
import type { DesktopNode, DesktopWindow } from './desktop';
import type { Scene } from './stage';

/** The node's window is under another, and raising it would help. */
export class Buried extends NotYet {
  constructor(
    readonly window: DesktopWindow,
    reason: string,
  ) {
    super('covered', reason);
  }
}

const POPUP_ROLES = ['menubar', 'menu', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'option', 'listbox'];

/** A title may be private, so only the target's own are given. */
const nameOf = (scene: Scene, window: DesktopWindow): string =>
  scene.windows.own.includes(window) ? `the window "${window.title}"` : "another program's window";

const windowAt = (scene: Scene, point: Point): DesktopWindow | undefined =>
  scene.windows.all.find(({ box }) => holdsPoint(box, point));

/** What drops down is drawn in a window of its own, though the tree hangs it under its opener. */
const dropsDown = (path: DesktopNode[]): boolean =>
  path.some(({ role }) => POPUP_ROLES.includes(role)) || path.slice(0, -1).some(({ role }) => role === 'combobox');

/** The ancestors that cut a node off, each with the box that it leaves. A table's rows slide under its column headers. */
function panesOf(path: DesktopNode[]): { pane: DesktopNode; box: Box }[] {
  const isHeader = ({ role }: DesktopNode): boolean => role === 'columnheader';
  const own = path.some(isHeader) ? undefined : path.at(-1)!.box;
  const covers = (node: DesktopNode): boolean =>
    isHeader(node) && node.visible && !!own && !!node.box && !!intersection(own, node.box);
  return path.slice(0, -1).flatMap((pane) => {
    if (!pane.box) return [];
    const header = pane.children.find(covers);
    if (!header) return pane.scrolls ? { pane, box: pane.box } : [];
    const y = header.box!.y + header.box!.height;
    return { pane, box: { ...pane.box, y, height: pane.box.y + pane.box.height - y } };
  });
}

/** The part of a node that its scrolling ancestors and the screen leave in view. */
export function shownPart(scene: Scene, path: DesktopNode[]): Box | undefined {
  if (path.at(-1)!.offscreen) return undefined;
  const popup = path.slice(0, -1).findLastIndex(({ role }) => role === 'menu' || role === 'combobox');
  const clips = [scene.root, ...panesOf(path.slice(popup + 1))];
  return clips.reduce<Box | undefined>((box, clip) => box && intersection(box, clip.box!), path.at(-1)!.box);
}

/** Which scrolling ancestor hides a node, and which way to turn the wheel over it. */
export function wayTo(path: DesktopNode[]): { pane: DesktopNode; direction: Direction } | undefined {
  const { box } = path.at(-1)!;
  const hiding = box && panesOf(path).find((each) => !intersection(box, each.box));
  if (!hiding) return undefined;
  const { pane } = hiding;
  const { x, y, height } = hiding.box;
  if (box.y >= y + height) return { pane, direction: 'down' };
  if (box.y + box.height <= y) return { pane, direction: 'up' };
  return { pane, direction: box.x < x ? 'left' : 'right' };
}

/** Throws if a modal dialog keeps the node's window from taking input. */
export function assertNotBlocked(scene: Scene, path: DesktopNode[]): void {
  const depth = (tree: DesktopNode): number => scene.windows.own.indexOf(scene.frameOf(tree)!);
  const above = (tree: DesktopNode): boolean =>
    depth(tree) >= 0 && depth(tree) < depth(path[0]!) && !scene.frameOf(tree)!.popup;
  const dialog = scene.root.children.find((tree) => tree.modal && above(tree));
  if (dialog) throw new NotYet('covered', `${describeNode(path.at(-1)!)} is behind the modal ${describeNode(dialog)}`);
}

/** The point at which a pointer reaches a node, and nothing else. */
export function aimAt(scene: Scene, path: DesktopNode[]): Point {
  const node = describeNode(path.at(-1)!);
  const shown = shownPart(scene, path);
  if (!shown) throw new NotYet('covered', `${node} is out of view`);
  const point = centreOf(shown);
  const top = windowAt(scene, point);
  const frame = scene.frameOf(path[0]!);
  const { own } = scene.windows;
  if (top?.popup && own.includes(top) && (top === frame || dropsDown(path))) return point;

  assertNotBlocked(scene, path);
  if (!top || !frame) throw new NotYet('covered', `The window of ${node} is not on the screen`);
  if (own.some(({ popup }) => popup) && !dropsDown(path))
    throw new NotYet('covered', `An open menu would take the click that is meant for ${node}`);
  if (top !== frame) throw new Buried(frame, `${node} is under ${nameOf(scene, top)}`);
  return point;
}

/** A bare point must lie on one of the target's windows: Paddock clicks nothing else. */
export function aimAtPoint(scene: Scene, point: Point): Point {
  const top = windowAt(scene, point);
  if (top && scene.windows.own.includes(top)) return point;
  const beneath = scene.windows.own.find(({ box }) => holdsPoint(box, point));
  if (beneath) throw new Buried(beneath, `The point is under ${nameOf(scene, top!)}`);
  throw new NotYet('not_found', "The point is on none of the target's windows");
}

export const focusedField = (scene: Scene): DesktopNode | undefined => {
  const window = scene.root.children.find((tree) => scene.frameOf(tree)?.active);
  return window && (flatten(window) as DesktopNode[]).findLast((node) => node.focused && node.editable);
};
