import type { DeviceOffer, Target, TargetOf } from '@paddock/contracts';
import {
  Fault,
  unsupported,
  type DeviceProvider,
  type OpenContext,
  type Progress,
  type Surface,
} from '@paddock/engine';
import { exposedSeat } from './expose';
import { GameSurface } from './games/surface';
import type { Launcher } from './launcher';
import { resolveUrl } from './navigation';
import { serveFolder } from './network/serve';
import { Pool } from './pool';
import type { Seat } from './seat';
import { readState, restoreState } from './state';

/** Each spare context costs a renderer's memory. */
const MOST_SPARES = { busy: 2, idle: 8 };
const IDLE_SPARES_A_SLOT = 4;
const IDLE_AFTER_MS = 500;

/** Makes a seat ready as a target asks, and shows its first page. */
async function openIn(seat: Seat, target: TargetOf<'web'>, context: OpenContext, progress: Progress): Promise<Surface> {
  const { serve, state, viewport } = target;
  const served = serve === undefined ? undefined : await serveFolder(serve, (await context.file(serve)).path);
  if (served) seat.onLeave(served.close);
  if (seat.gate) seat.onLeave(seat.gate.admit({ tunnel: context.tunnel, served: served?.port }));
  seat.servedOrigin = served && `http://127.0.0.1:${served.port}`;
  const root = served && `${seat.servedOrigin}/`;
  const url = target.url === undefined ? root : resolveUrl(target.url, root);
  if (state !== undefined) await restoreState(seat, await readState(state, (await context.file(state)).path), progress);
  const surface = new GameSurface(seat, url === 'about:blank' ? root : url, context.fullEvidence);
  if (context.timesDrawing) await seat.tabs.drawAll();
  if (viewport) await surface.tab.resize(viewport);
  if (url) await surface.begin(url, progress);
  return surface;
}

export class WebProvider implements DeviceProvider {
  private readonly chromium: Pool;
  /** Started when it is first asked for. */
  private readonly firefox: Pool;
  private readonly seats = new Map<string, Promise<Seat>>();
  private readonly idling: NodeJS.Timeout;

  constructor(
    private readonly launcher: Launcher,
    private readonly version: string | undefined,
  ) {
    const { slots } = launcher.options;
    this.chromium = new Pool({
      launch: (proxy) => launcher.chromium({ proxy }),
      rule: launcher.addressRule,
      capabilities: { streamsEveryFrame: true, captureScale: true },
      spares: Math.min(slots, MOST_SPARES.busy),
    });
    this.firefox = new Pool({
      launch: () => launcher.firefox(),
      rule: launcher.addressRule,
      capabilities: {},
      spares: 0,
    });
    this.chromium.warm();
    const stock = Math.min(slots * IDLE_SPARES_A_SLOT, MOST_SPARES.idle);
    this.idling = setTimeout(() => this.chromium.stockUp(stock, () => this.seats.size === 0), IDLE_AFTER_MS).unref();
  }

  devices(): DeviceOffer[] {
    const { options, unavailable, firefoxPath } = this.launcher;
    return Array.from({ length: options.slots }, (_, index) => ({
      key: `web-${index + 1}`,
      platform: 'web',
      os: process.platform,
      version: this.version,
      labels: { chromium: 'true', ...(firefoxPath && { firefox: 'true' }) },
      unavailable,
    }));
  }

  async open(key: string, anyTarget: Target, context: OpenContext, progress: Progress): Promise<Surface> {
    const target = anyTarget as TargetOf<'web'>;
    const seating = this.seatFor(target, context);
    this.seats.set(key, seating);
    try {
      return await openIn(await progress.race(seating), target, context, progress);
    } finally {
      // Only now, so that the next context is not made at the cost of this page.
      this.chromium.warm();
    }
  }

  async clean(key: string): Promise<void> {
    const seating = this.seats.get(key);
    this.seats.delete(key);
    this.idling.refresh();
    await (await seating?.catch(() => undefined))?.leave();
  }

  async stop(): Promise<void> {
    await Promise.all([this.chromium.stop(), this.firefox.stop()]);
    await Promise.allSettled([...this.seats.keys()].map((key) => this.clean(key)));
  }

  private async seatFor(
    { browser = 'chromium', version, share }: TargetOf<'web'>,
    context: OpenContext,
  ): Promise<Seat> {
    const { expose, project, mayRunCode, tunnel } = context;
    const needsGate = !!tunnel?.ports.length;
    if (browser === 'firefox' && version !== undefined) throw unsupported('"version" with Firefox: it is Chromium\'s');
    if (expose.length === 0)
      return share === undefined ? this[browser].take(needsGate) : this[browser].share(`${project}/${share}`);
    if (!mayRunCode) throw new Fault('forbidden', 'Exposing a browser needs the permission to run code');
    if (share !== undefined) throw new Fault('invalid', 'An exposed browser is one lease\'s own, so it has no "share"');
    return exposedSeat(this.launcher, browser, expose, needsGate);
  }
}
