import type { Point } from '@paddock/contracts';
import type { Protocol } from 'devtools-protocol';
import { setTimeout as sleep } from 'node:timers/promises';
import type { GameInput, Input, Press } from '../browser';
import { MODIFIERS, parseChord, type Key } from '../keys';
import type { Session } from './connection';
import type { Screen } from './screen';

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const FRAME_MS = 16;
/** On macOS the system, and not the browser, turns these chords into editing commands. */
const MAC_COMMANDS: Record<string, string> = { a: 'selectAll', c: 'copy', v: 'paste', x: 'cut', z: 'undo', Z: 'redo' };

const bitsOf = (held: string[]): number =>
  MODIFIERS.reduce((bits, name, index) => (held.includes(name) ? bits | (1 << index) : bits), 0);

/** Events that belong together are sent at once. The browser keeps their order. */
export class ChromiumInput implements Input {
  readonly canDrop = true;
  private pointer?: Point;
  private held: Key[] = [];

  readonly game: GameInput = {
    hold: async (keys) => {
      for (const key of keys.filter(({ code }) => !this.held.some((other) => other.code === code))) {
        this.held.push(key);
        await Promise.all(this.keysDown([key]));
      }
    },
    release: async (keys = this.held) => {
      for (const key of this.held.filter(({ code }) => keys.some((other) => other.code === code)).reverse()) {
        this.held = this.held.filter((other) => other !== key);
        await Promise.all(this.keysUp([key]));
      }
    },
    moveBy: async ({ x, y }, home) => {
      if (!this.pointer) await this.move(home);
      await this.move({ x: this.pointer!.x + x, y: this.pointer!.y + y });
    },
  };

  constructor(
    private readonly session: Session,
    /** Wheels, fingers and drags go by what is drawn. */
    private readonly screen: Screen,
  ) {}

  move(to: Point): Promise<void> {
    return this.mouse({ type: 'mouseMoved', ...to });
  }

  async click(at: Point, { button, modifiers: held, count, holdMs }: Press): Promise<void> {
    const keys = held.flatMap(parseChord);
    const common = { ...at, modifiers: bitsOf(held) };
    if (keys.length > 0) await Promise.all(this.keysDown(keys));
    const sent = [this.mouse({ type: 'mouseMoved', ...common })];
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      sent.push(this.mouse({ type: 'mousePressed', ...common, button, buttons: BUTTON_BITS[button], clickCount }));
      if (holdMs) await Promise.all(sent).then(() => sleep(holdMs));
      sent.push(this.mouse({ type: 'mouseReleased', ...common, button, buttons: 0, clickCount }));
    }
    await Promise.all(sent);
    await Promise.all(this.keysUp(keys));
  }

  async wheel(at: Point, by: Point): Promise<void> {
    await this.screen.turnOn();
    await this.mouse({ type: 'mouseWheel', ...at, deltaX: by.x, deltaY: by.y });
  }

  /** If the page begins a drag-and-drop, the browser hands it over, and the rest of the way is drag events. */
  async drag([from, ...way]: Point[]): Promise<void> {
    const { session } = this;
    const held = { button: 'left', buttons: 1 } as const;
    const to = way.at(-1)!;
    let data: Protocol.Input.DragData | undefined;
    let hasEntered = false;
    const carry = async (at: Point): Promise<void> => {
      if (!hasEntered) await session.send('Input.dispatchDragEvent', { type: 'dragEnter', ...at, data: data! });
      hasEntered = true;
      await session.send('Input.dispatchDragEvent', { type: 'dragOver', ...at, data: data! });
    };
    session.on('Input.dragIntercepted', (event) => (data = event.data));
    await Promise.all([this.screen.turnOn(), session.send('Input.setInterceptDrags', { enabled: true })]);
    await Promise.all([this.move(from!), this.mouse({ type: 'mousePressed', ...from!, ...held, clickCount: 1 })]);
    // The last point comes twice: entering a node and being over it are told apart.
    for (const at of [...way, to])
      await Promise.all([data ? carry(at) : this.mouse({ type: 'mouseMoved', ...at, ...held }), sleep(FRAME_MS)]);
    if (data) await session.send('Input.dispatchDragEvent', { type: 'drop', ...to, data });
    else await this.mouse({ type: 'mouseReleased', ...to, button: 'left', buttons: 0, clickCount: 1 });
    await session.send('Input.setInterceptDrags', { enabled: false });
  }

  async swipe(path: Point[]): Promise<void> {
    await this.screen.turnOn();
    for (const [index, point] of path.entries()) {
      const type = index === 0 ? 'touchStart' : 'touchMove';
      await Promise.all([
        this.session.send('Input.dispatchTouchEvent', { type, touchPoints: [point] }),
        sleep(FRAME_MS),
      ]);
    }
    await this.session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  }

  async chord(keys: Key[]): Promise<void> {
    await Promise.all([...this.keysDown(keys), ...this.keysUp(keys)]);
  }

  insert(text: string): Promise<void> {
    return this.session.send('Input.insertText', { text });
  }

  private mouse(event: Protocol.Input.DispatchMouseEventRequest): Promise<void> {
    this.pointer = { x: event.x, y: event.y };
    const modifiers = (event.modifiers ?? 0) | bitsOf(this.held.map(({ key }) => key));
    return this.session.send('Input.dispatchMouseEvent', { ...event, modifiers });
  }

  private keysDown(keys: Key[]): Promise<void>[] {
    return keys.map((key, index) => this.key(key.text ? 'keyDown' : 'rawKeyDown', key, keys.slice(0, index + 1)));
  }

  private keysUp(keys: Key[]): Promise<void>[] {
    return keys.toReversed().map((key, index) => this.key('keyUp', key, keys.slice(0, keys.length - 1 - index)));
  }

  private key(type: 'keyDown' | 'rawKeyDown' | 'keyUp', pressed: Key, down: Key[]): Promise<void> {
    const { key, code, keyCode, text, shifted } = pressed;
    const held = [...[...this.held, ...down].map((other) => other.key), ...(shifted ? ['Shift'] : [])];
    const command = process.platform === 'darwin' && type !== 'keyUp' && held.includes('Meta') && MAC_COMMANDS[key];
    return this.session.send('Input.dispatchKeyEvent', {
      type,
      key,
      code,
      windowsVirtualKeyCode: keyCode,
      modifiers: bitsOf(held),
      location: MODIFIERS.includes(key) ? 1 : 0,
      ...(type === 'keyDown' && { text, unmodifiedText: text }),
      ...(command && { commands: [command] }),
    });
  }
}
