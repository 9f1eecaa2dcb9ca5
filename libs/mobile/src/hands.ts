import type { Box, Point } from '@paddock/contracts';
import {
  describeNode,
  Fault,
  findInTree,
  holdsPoint,
  intersection,
  unsupported,
  type Action,
  type Outcome,
  type Progress,
  type Spot,
  type UiNode,
} from '@paddock/engine';
import { areaAround, reach, strokes } from './gestures';
import { parseChord } from './keys';
import type { Screen, Via } from './phone';
import { focusedFieldIn, type ScreenReader } from './reader';
import { eventually } from './waiting';

const DRAG_MS = 600;
const SLIDE_MS = 300;
const TEXT_LENGTH = 4_000;

/** A list that replaces another may inherit its handles, so a row is told by its box as well. */
const placeOf = ({ handle, box }: UiNode): string => JSON.stringify([handle, box]);

type Refusal = Extract<Outcome, { done: false }>;

/** Thrown only before any input, so that the engine may try again. */
class NotReady extends Error {
  constructor(
    readonly code: Refusal['code'],
    reason: string,
  ) {
    super(reason);
  }
}

/** Turns the engine's actions into touches and keys. */
export class Hands {
  static readonly actions = [
    'back',
    'click',
    'doubleClick',
    'longPress',
    'fill',
    'type',
    'press',
    'select',
    'scroll',
    'swipe',
    'reveal',
    'drag',
  ] as const;

  constructor(
    private readonly screen: Screen,
    private readonly reader: ScreenReader,
  ) {}

  async act(action: Action, progress: Progress): Promise<Outcome> {
    try {
      return { done: true, via: (await this.perform(action, progress)) ?? undefined };
    } catch (error) {
      if (error instanceof NotReady) return { done: false, code: error.code, reason: error.message };
      throw error;
    }
  }

  /** The part of the screen that a gesture works in. */
  async area(spot?: Spot): Promise<Box> {
    const screen = await this.screenBox(spot);
    if (!spot?.node) return spot ? areaAround(await this.point(spot), screen) : screen;
    const area = spot.node.box && intersection(spot.node.box, screen);
    if (!area) throw new NotReady('not_found', `${describeNode(spot.node)} has no place on the screen`);
    return area;
  }

  private async perform(action: Action, progress: Progress): Promise<Via | undefined> {
    const { screen } = this;
    switch (action.kind) {
      case 'back':
        return void (await screen.press({ key: 'Back', modifiers: [] }));
      case 'click':
      case 'doubleClick':
        if ((action.button ?? 'left') !== 'left' || action.modifiers?.length)
          throw unsupported('mouse buttons or modifiers');
        return void (await screen.touch({
          kind: action.kind === 'click' ? 'tap' : 'doubleTap',
          at: await this.point(action.at),
        }));
      case 'longPress':
        return void (await screen.touch({ kind: 'hold', at: await this.point(action.at), ms: action.ms }));
      case 'drag': {
        // A node is picked up by holding it. From a bare point, the finger just slides.
        const how = action.from.node
          ? ({ kind: 'drag', ms: DRAG_MS } as const)
          : ({ kind: 'swipe', ms: SLIDE_MS } as const);
        return void (await screen.touch({
          ...how,
          from: await this.point(action.from),
          to: await this.point(action.to),
        }));
      }
      case 'scroll':
      case 'swipe':
        for (const stroke of strokes(action.kind, action.direction, await this.area(action.at), action.by)) {
          progress.signal.throwIfAborted();
          await screen.touch(stroke);
        }
        return undefined;
      case 'reveal':
        // A phone lists only what is on its screen, so a node that was found needs no scrolling.
        return void (await this.area({ node: action.node }));
      case 'press': {
        const chord = parseChord(action.key);
        if (chord.modifiers.length === 0 && [...chord.key].length === 1) return this.type(chord.key);
        return void (await screen.press(chord));
      }
      case 'type':
        return this.type(action.text);
      case 'fill':
        return this.fill(action.node, action.text, progress);
      case 'select':
        return void (await this.select(action.node, action.options, progress));
      default:
        throw unsupported(`the action "${action.kind}"`);
    }
  }

  /** A spot with a node comes from a read just made. Otherwise the phone may have been turned since the last. */
  private async screenBox(spot?: Spot): Promise<Box> {
    return (spot?.node ? this.reader.latest! : await this.reader.read()).root.box!;
  }

  private async point({ node, point }: Spot): Promise<Point> {
    const { reader, screen } = this;
    if (!node) {
      // No dump is needed, so a point can be touched on a screen that cannot be read.
      const side = Math.max(screen.size.width, screen.size.height);
      const fits = holdsPoint({ x: 0, y: 0, width: side, height: side }, point);
      if (!fits || Math.min(point.x, point.y) >= Math.min(screen.size.width, screen.size.height))
        throw new Fault('invalid', `The point ${point.x}, ${point.y} is off the screen`);
      return { x: Math.floor(point.x), y: Math.floor(point.y) };
    }
    if (screen.seesMotion && !reader.isAtRest(node)) await reader.read();
    const current = reader.current(node);
    if (!current) throw new NotReady('not_found', `${describeNode(node)} has left the screen`);
    if (screen.seesMotion && !reader.isAtRest(node)) throw new NotReady('moving', `${describeNode(node)} is moving`);
    const { point: reached, coveredBy } = reach(reader.latest!.root, current);
    if (coveredBy) throw new NotReady('covered', `${describeNode(node)} is under ${describeNode(coveredBy)}`);
    if (!reached) throw new NotReady('not_found', `${describeNode(node)} has no place on the screen`);
    return reached;
  }

  private checkText(text: string): void {
    if (text.length > TEXT_LENGTH) throw new Fault('invalid', `A phone takes ${TEXT_LENGTH} characters a step at most`);
    this.screen.checkText?.(text);
  }

  private async type(text: string): Promise<Via | undefined> {
    this.checkText(text);
    return text ? this.screen.type(text, () => this.reader.focusedField()) : undefined;
  }

  private async fill(node: UiNode, text: string, progress: Progress): Promise<Via> {
    if (node.role !== 'textbox') throw new NotReady('not_editable', `${describeNode(node)} is not a text field`);
    this.checkText(text);
    const at = await this.point({ node });
    const before = focusedFieldIn(this.reader.latest!.root);
    if (before?.handle === node.handle) return this.screen.replaceText(text, before);

    // Text goes to whatever has the focus, so the focus must be seen to move first. A tap may open another field.
    await this.screen.touch({ kind: 'tap', at });
    const field = await this.soon(progress, async () => {
      const focused = await this.reader.focusedField();
      return focused?.handle !== before?.handle && focused;
    });
    if (!field) throw new Fault('not_editable', `${describeNode(node)} did not take the focus`);
    return this.screen.replaceText(text, field);
  }

  private async select(node: UiNode, options: string[], progress: Progress): Promise<void> {
    if (node.role !== 'combobox') throw new NotReady('not_editable', `${describeNode(node)} has no options`);
    if (options.length > 1) throw unsupported('choosing several options');
    const selector = { textOrName: options[0], within: { role: 'list' } };
    const picker = await this.point({ node });
    // The options take a moment to open, and a list that is already there may have a row of the same name.
    const others = findInTree(this.reader.latest!.root, { selector }).nodes.map(placeOf);
    await this.screen.touch({ kind: 'tap', at: picker });
    const at = await this.soon(progress, async () => {
      const { nodes } = findInTree((await this.reader.read()).root, { selector });
      const option = nodes.findLast((row) => !others.includes(placeOf(row)));
      if (option?.enabled === false) throw new Fault('disabled', `The option "${options[0]}" cannot be chosen`);
      return option && this.point({ node: option });
    });
    if (!at) throw new Fault('not_found', `${describeNode(node)} shows no option "${options[0]}"`);
    await this.screen.touch({ kind: 'tap', at });
  }

  /** Waits for the effect of the first half of an action. Input has landed, so nothing is `NotReady` any more. */
  private async soon<T>(progress: Progress, ask: () => Promise<T | false | undefined>): Promise<T | undefined> {
    let unread: unknown;
    const answer = await eventually(progress.remainingMs, async () => {
      progress.signal.throwIfAborted();
      unread = undefined;
      return ask().catch((error: unknown) => {
        if (error instanceof Fault && error.code === 'read_failed') unread = error;
        else if (!(error instanceof NotReady)) throw error;
        return undefined;
      });
    });
    if (unread) throw unread;
    return answer || undefined;
  }
}
