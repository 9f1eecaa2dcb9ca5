import type { Frame, Progress } from '@paddock/engine';
import type { Tab } from './browser';
import type { Tabs } from './tabs';

/** How long a change's frame is waited for. If none comes, perhaps nothing was drawn, and a screenshot tells. */
const DRAWN_WITHIN_MS = 60;
/** The longest side of a frame. Most of a frame's cost is its pixels, and a filmstrip needs fewer than a watcher. */
const SIDES = { watched: 1920, filmstrip: 800 };

/** One screencast of the current tab, shared by all who watch. */
export class Camera {
  private readonly listeners = new Set<(frame: Frame) => void>();
  private filming?: { tab: Tab; side: number; stop(): void };
  private latest?: Frame;
  private changedAt = 0;
  /** When a change was whose frame did not come in time. The next frame may be that one, however late its stamp. */
  private owedSince?: number;
  /** `latest` shows the changes up to this time. */
  private shownUpTo = 0;
  private isKept = false;
  private onFrame?: () => void;

  constructor(private readonly tabs: Tabs) {
    tabs.onSwitch = () => this.follow();
  }

  stream(listener: (frame: Frame) => void): () => void {
    const own = (frame: Frame): void => listener(frame);
    this.listeners.add(own);
    this.follow();
    const { latest } = this;
    if (latest) queueMicrotask(() => this.listeners.has(own) && own(latest));
    return () => {
      this.listeners.delete(own);
      this.follow();
    };
  }

  /** Says that what was drawn before now may be out of date. */
  expectChange(): void {
    this.changedAt = Date.now();
  }

  /** Keeps filming from now on, so that `glance` has a frame at hand. */
  keepFilming(): void {
    this.isKept = true;
    this.follow();
  }

  async glance(progress: Progress): Promise<Frame> {
    this.keepFilming();
    const isFresh = (): boolean => !!this.latest && this.shownUpTo >= this.changedAt;
    if (!isFresh()) {
      const drawn = new Promise<void>((resolve) => (this.onFrame = () => isFresh() && resolve()));
      await progress.sleep(DRAWN_WITHIN_MS, drawn);
    }
    if (isFresh()) return this.latest!;
    this.owedSince = this.changedAt;
    const taken = await this.tabs.current.capture({ lossy: true });
    if (!isFresh() && this.listeners.size === 0) [this.latest, this.shownUpTo] = [taken, taken.at];
    return taken;
  }

  close(): void {
    this.listeners.clear();
    this.isKept = false;
    this.follow();
  }

  private follow(): void {
    const isWanted = (this.isKept || this.listeners.size > 0) && this.tabs.all.length > 0;
    const tab = isWanted ? this.tabs.current : undefined;
    const side = this.listeners.size > 0 ? SIDES.watched : SIDES.filmstrip;
    if (tab === this.filming?.tab && side === this.filming?.side) return;
    this.filming?.stop();
    this.latest = undefined;
    this.filming = tab && { tab, side, stop: tab.film((frame) => this.show(tab, frame), side) };
  }

  private show(tab: Tab, frame: Frame): void {
    if (tab !== this.filming?.tab) return;
    // One of the filmstrip's may still be on its way when a watcher comes.
    const isReduced = frame.scale < 1 && Math.max(frame.width, frame.height) <= SIDES.filmstrip;
    if (isReduced && this.listeners.size > 0) return;
    [this.latest, this.shownUpTo, this.owedSince] = [frame, this.owedSince ?? frame.at, undefined];
    this.onFrame?.();
    for (const listener of this.listeners) listener(frame);
  }
}
