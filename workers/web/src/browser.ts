// What the driver needs of a browser. Matching, waiting and aiming are written above this seam, once for all browsers.
import type { Point, Viewport } from '@paddock/contracts';
import { Fault, type Frame } from '@paddock/engine';
import type { Journal } from './journal';
import type { Key } from './keys';

export const DEFAULT_VIEWPORT: Viewport = { width: 1280, height: 720 };

export interface Browser {
  readonly isAlive: boolean;
  /** `proxy` is the port of a SOCKS proxy on loopback, for all of the context's traffic. */
  newContext(proxy?: number): Promise<BrowserContext>;
  close(): Promise<void>;
}

/** As in Playwright's storage state, so that its files load here. */
export interface Cookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** Seconds since 1970, or -1 for the session. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: 'Strict' | 'Lax' | 'None';
}

export interface BrowserContext {
  newTab(owner: TabOwner): Promise<Tab>;
  cookies(): Promise<Cookie[]>;
  addCookies(cookies: Cookie[]): Promise<void>;
  close(): Promise<void>;
}

export interface DialogAnswer {
  accept: boolean;
  text?: string;
}

export interface MockAnswer {
  status: number;
  headers: Record<string, string>;
  body: string;
  abort?: boolean;
  delayMs?: number;
}

/** Whoever holds a tab, and so its popups too. */
export interface TabOwner {
  readonly journal: Journal;
  adopt(tab: Tab, opener?: Tab): void;
  /** `undefined` leaves the dialog to another tool. */
  answer(type: string, message: string, tab: Tab): DialogAnswer | undefined;
  mockFor(method: string, url: string): MockAnswer | undefined;
}

/** The document went away under a call. */
export class DocumentGone extends Error {}

export interface PageFrame {
  /** Another document is on its way. */
  readonly isNavigating: boolean;
  /** Calls the text of a function beside the page script, in its isolated world. */
  run(source: string, argument: string): Promise<string>;
  /** The frame that an element holds, if it can be reached yet. */
  child(handle: string): Promise<PageFrame | undefined>;
  setFiles(handle: string, paths: string[]): Promise<void>;
}

export interface Press {
  button: 'left' | 'right' | 'middle';
  modifiers: string[];
  count: number;
  holdMs?: number;
}

/** Input that outlasts a step, or counts from where the last left off. */
export interface GameInput {
  hold(keys: Key[]): Promise<void>;
  /** Lets go of these held keys, or of all. */
  release(keys?: Key[]): Promise<void>;
  /** A pointer that has not been anywhere yet starts at `home`. */
  moveBy(distance: Point, home: Point): Promise<void>;
}

export interface Input {
  /** Whether a drag can end a drag-and-drop with a drop. */
  readonly canDrop: boolean;
  readonly game?: GameInput;
  move(to: Point): Promise<void>;
  click(at: Point, press: Press): Promise<void>;
  wheel(at: Point, by: Point): Promise<void>;
  drag(path: Point[]): Promise<void>;
  swipe(path: Point[]): Promise<void>;
  /** Holds the keys down in order, then lets them go. */
  chord(keys: Key[]): Promise<void>;
  insert(text: string): Promise<void>;
}

export interface CaptureWishes {
  scale?: number;
  /** As a frame of the film would be, which is far cheaper to make and to keep. */
  lossy?: boolean;
}

export abstract class Tab {
  abstract readonly main: PageFrame;
  abstract readonly hasFrames: boolean;
  abstract readonly input: Input;
  viewport = DEFAULT_VIEWPORT;
  url = 'about:blank';
  /** Counts arrivals, within a document too. */
  arrivals = 0;
  stage: 'loading' | 'parsed' | 'loaded' = 'loaded';
  /** The browser shows its own page, because this URL could not be loaded. */
  isErrorPage = false;
  isClosed = false;
  /** Why the tab is beyond use. */
  fault?: Fault;
  private readonly waiters = new Set<() => void>();

  constructor(readonly owner: TabOwner) {}

  /** Resolves once the new document has arrived, or with the reason why none will. */
  abstract navigate(url: string): Promise<string | undefined>;
  /** False if there is nowhere to go back to. */
  abstract back(): Promise<boolean>;
  abstract reload(): Promise<void>;
  abstract resize(viewport: Viewport): Promise<void>;
  abstract capture(wishes?: CaptureWishes): Promise<Frame>;
  /** Sends frames until the returned function is called. One listener at a time. */
  abstract film(listener: (frame: Frame) => void, longestSide: number): () => void;
  /** For a tab that may leave its pixels undrawn until they are asked for: draws them from now on. */
  draw?(): Promise<void>;
  /** In the page's own world. */
  abstract evaluate(expression: string): Promise<unknown>;
  /** Runs a script in the own world of each frame, now and before every later document's. It replaces the last. */
  preload?(source: string): Promise<void>;
  /** From now on, asks the owner about each request. */
  abstract intercept(): Promise<void>;
  abstract close(): Promise<void>;

  /** Waits for a condition on this tab's state, or until the tab is of no more use. */
  until(holds: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const look = (): void => {
        if (!holds() && !this.isClosed && !this.fault) return;
        this.waiters.delete(look);
        resolve();
      };
      this.waiters.add(look);
      look();
    });
  }

  /** Learns the size that another tool has given the page. */
  protected async measure(): Promise<void> {
    const source = '() => JSON.stringify({ width: innerWidth, height: innerHeight, scale: devicePixelRatio })';
    this.viewport = JSON.parse(await this.main.run(source, ''));
  }

  stateChanged(): void {
    for (const look of this.waiters) look();
  }

  /** Closes a tab whose page would otherwise cost the browser's other users. */
  abandon(reason: string): void {
    this.fault ??= new Fault('crashed', reason);
    this.stateChanged();
    this.close().catch(() => {});
  }
}
