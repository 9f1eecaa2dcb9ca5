import { Fault, Progress, type Capabilities } from '@paddock/engine';
import type { Browser, BrowserContext } from './browser';
import type { AddressRule } from '@paddock/system/network';
import { Gate } from './network/gate';
import { Seat } from './seat';
import { Tabs } from './tabs';

/** A browser that takes longer than this to make or drop a context is stuck, and is replaced. */
const STUCK_MS = 30_000;

export interface PoolOptions {
  launch(proxy?: number): Promise<Browser>;
  rule?: () => Promise<AddressRule>;
  capabilities: Partial<Capabilities>;
  /** How many seats to keep ready. */
  spares: number;
}

interface Room {
  browser: Browser;
  context: BrowserContext;
  gate?: Gate;
  holders: number;
}

/** One browser, started again whenever it has gone, and fresh contexts in it. No context is ever used twice. */
export class Pool {
  private browser?: Promise<Browser>;
  /** For whatever the browser itself would fetch, outside any context. */
  private ownGate?: Promise<Gate>;
  private readonly spares: Promise<Seat | undefined>[] = [];
  private readonly shared = new Map<string, Promise<Room>>();
  private isStopped = false;

  constructor(private readonly options: PoolOptions) {}

  warm(): void {
    while (!this.isStopped && this.spares.length < this.options.spares) void this.addSpare();
  }

  /** A seat is a third of a short case's cost in the browser, so idle time is spent on making them for the next burst. */
  async stockUp(count: number, isIdle: () => boolean): Promise<void> {
    while (isIdle() && !this.isStopped && this.spares.length < count) if (!(await this.addSpare())) return;
  }

  /** A seat with one blank tab. `needsGate` is for a tunnel, where no rule calls for a gate anyway. */
  async take(needsGate: boolean): Promise<Seat> {
    while (this.spares.length > 0 && (this.options.rule || !needsGate)) {
      const seat = await this.spares.shift();
      if (seat?.tabs.all.some(({ fault }) => !fault)) return seat;
      await seat?.leave();
    }
    return this.freshSeat(needsGate);
  }

  /** A seat in the context of a name, which lasts while anyone has a seat in it. */
  async share(name: string): Promise<Seat> {
    const opening = this.shared.get(name) ?? this.openRoom(true);
    const forget = (): unknown => this.shared.get(name) === opening && this.shared.delete(name);
    this.shared.set(name, opening);
    const room = await opening.catch((error: unknown) => {
      forget();
      throw error;
    });
    if (!room.browser.isAlive) forget();
    return this.shared.get(name) === opening ? this.seatIn(room, forget) : this.share(name);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await (await this.browser?.catch(() => undefined))?.close();
    for (const spare of this.spares.splice(0)) await (await spare)?.leave();
    await (await this.ownGate)?.close();
  }

  private addSpare(): Promise<Seat | undefined> {
    const spare = this.freshSeat(false).catch(() => undefined);
    this.spares.push(spare);
    return spare;
  }

  private async liveBrowser(): Promise<Browser> {
    const known = this.browser;
    const browser = await known?.catch(() => undefined);
    if (this.isStopped) throw new Fault('device_lost', 'The worker is stopping');
    if (browser?.isAlive) return browser;
    if (this.browser === known) this.browser = this.launch();
    return this.browser!;
  }

  private async launch(): Promise<Browser> {
    const { rule, launch } = this.options;
    return launch(rule && (await (this.ownGate ??= Gate.open(rule))).port);
  }

  private async unlessStuck<T>(browser: Browser, work: Promise<T>): Promise<T> {
    const stuck = new Fault('device_lost', 'The browser stopped answering');
    return new Progress(STUCK_MS)
      .race(work, () => stuck)
      .catch(async (error: unknown) => {
        if (error === stuck) await browser.close();
        throw error;
      });
  }

  private async openRoom(needsGate: boolean): Promise<Room> {
    const { rule } = this.options;
    const browser = await this.liveBrowser();
    const gate = rule || needsGate ? await Gate.open(rule) : undefined;
    try {
      return { browser, gate, context: await this.unlessStuck(browser, browser.newContext(gate?.port)), holders: 0 };
    } catch (error) {
      await gate?.close();
      throw error;
    }
  }

  private async freshSeat(needsGate: boolean): Promise<Seat> {
    return this.seatIn(await this.openRoom(needsGate));
  }

  private async seatIn(room: Room, onEmpty?: () => void): Promise<Seat> {
    const { browser, context, gate } = room;
    const seat = new Seat(context, new Tabs(), this.options.capabilities, gate);
    room.holders++;
    seat.onLeave(async () => {
      const isLast = --room.holders === 0;
      if (isLast) onEmpty?.();
      const closing = isLast ? [context.close(), gate?.close()] : seat.tabs.all.map((tab) => tab.close());
      await this.unlessStuck(browser, Promise.all(closing)).catch((error: unknown) => {
        // Nothing of a context outlives its browser.
        if (browser.isAlive) throw error;
      });
    });
    await this.unlessStuck(browser, seat.tabs.open(context)).catch(async (error: unknown) => {
      await seat.leave();
      throw error;
    });
    return seat;
  }
}
