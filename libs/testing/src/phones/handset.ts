// What a simulated phone is, whichever system's tools speak for it.
import type { Box, Point } from '@paddock/contracts';
import { holdsPoint } from '@paddock/engine';
import { EventEmitter } from 'node:events';
import sharp from 'sharp';
import { DEMO_APP, DemoApp, type View } from './demo-app';

export interface InstalledApp {
  data: Map<string, string>;
  /** How many files it came in. */
  parts: number;
  version?: string;
  granted: Set<string>;
}

export interface LogRecord {
  at: number;
  pid: number;
  level: string;
  tag: string;
  text: string;
  buffer: string;
}

export const escapeXml = (text: string): string => text.replace(/[<>&"\n]/g, (it) => `&#${it.charCodeAt(0)};`);
export const boundsOf = ({ x, y, width, height }: Box): string => `[${x},${y}][${x + width},${y + height}]`;
export const formatLog = ({ at, pid, level, tag, text }: LogRecord): string =>
  `${(at / 1_000).toFixed(3).padStart(19)} ${String(pid).padStart(5)} ${pid} ${level} ${tag.padEnd(8)}: ${text}\n`;

const viewAt = (views: View[], point: Point): View | undefined => views.find(({ box }) => holdsPoint(box, point));

/** Every app that it runs is the demo app. Emits `log` with each record, and `crash` with an app and how. */
export class Handset extends EventEmitter {
  readonly apps = new Map<string, InstalledApp>();
  readonly running = new Map<string, { pid: number; app: DemoApp }>();
  readonly files = new Map<string, Buffer>();
  records: LogRecord[] = [];
  /** Every touch and key that arrived. */
  readonly inputs: string[] = [];
  foreground?: string;
  isTurned = false;
  battery = 80;
  lock?: 'swipe' | 'code';
  /** A dump to give in place of the screen's own. */
  fixedDump?: string;
  /** What a dump prints as it fails. */
  dumpFailure?: string;
  /** Its programs start, and never answer. */
  isHung = false;
  refusesUninstall = false;
  private lastPid = 2_000;
  private lastLogAt = 0;

  constructor() {
    super();
    for (const app of [DEMO_APP, 'com.example.settings']) this.install(app);
  }

  get size(): { width: number; height: number } {
    return this.isTurned ? { width: 800, height: 360 } : { width: 360, height: 800 };
  }

  get front(): DemoApp | undefined {
    return this.lock ? undefined : this.running.get(this.foreground!)?.app;
  }

  views(): View[] {
    const box = { x: 0, y: 0, ...this.size };
    return this.front?.views(box.width) ?? [{ type: 'text', text: this.lock ? 'Unlock' : 'Home', serial: 1, box }];
  }

  log(tag: string, text: string, { level = 'I', pid = 1_000, buffer = 'main' } = {}): void {
    const record = { at: (this.lastLogAt = Math.max(Date.now(), this.lastLogAt + 1)), pid, level, tag, text, buffer };
    this.records.push(record);
    this.emit('log', record);
  }

  install(app: string, details: Partial<InstalledApp> = {}): void {
    this.stop(app);
    this.apps.set(app, { data: new Map(), parts: 1, granted: new Set(), ...this.apps.get(app), ...details });
  }

  uninstall(app: string): boolean {
    this.stop(app);
    return !this.refusesUninstall && this.apps.delete(app);
  }

  clearData(app: string): boolean {
    this.stop(app);
    this.apps.get(app)?.data.clear();
    return this.apps.has(app);
  }

  /** Emits `start` for a new process. */
  launch(name: string, link?: string): void {
    if (!this.running.has(name)) {
      const pid = ++this.lastPid;
      const app = new DemoApp(this.apps.get(name)!.data, {
        log: (text) => this.log('Demo', text, { pid }),
        crash: (kind) => (this.emit('crash', name, kind, pid), this.stop(name)),
      });
      this.running.set(name, { pid, app });
      this.log('Demo', 'started', { pid });
      this.emit('start', name, pid);
    }
    this.foreground = name;
    if (link) this.running.get(name)!.app.link = link;
  }

  stop(app: string): void {
    if (this.running.delete(app)) this.emit('stop', app);
    if (this.foreground === app) this.foreground = undefined;
  }

  tap(point: Point): void {
    this.inputs.push(`tap ${point.x},${point.y}`);
    const outer = viewAt(this.views(), point);
    const view = viewAt(outer?.children ?? [], point) ?? outer;
    if (!view?.disabled) view?.onTap?.();
  }

  swipe(from: Point, to: Point): void {
    this.inputs.push(`swipe ${from.x},${from.y} ${to.x},${to.y}`);
    if (viewAt(this.views(), from)?.type === 'list')
      this.front!.scrolled = Math.max(0, this.front!.scrolled + from.y - to.y);
  }

  /** Changes the text of the field that has the focus. With none, keys are lost in silence. */
  edit(change: (text: string) => string): boolean {
    if (this.front?.hasFocus) this.front.text = change(this.front.text);
    return !!this.front?.hasFocus;
  }

  picture(format: 'png' | 'jpeg', scale = 1): Promise<Buffer> {
    const { width, height } = this.size;
    const drawn = this.views()
      .flatMap((view) => view.children ?? view)
      .map(({ type, text, box }) => {
        const place = `x="4" y="${box.y + 2}" width="${box.width - 8}" height="${box.height - 4}"`;
        const words = `<text x="12" y="${box.y + 26}" font-size="18">${escapeXml(text)}</text>`;
        return `<rect ${place} fill="${type === 'text' ? 'white' : '#cde'}"/>${words}`;
      });
    const size = `width="${width * scale}" height="${height * scale}" viewBox="0 0 ${width} ${height}"`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${drawn.join('')}</svg>`;
    return sharp(Buffer.from(svg)).flatten({ background: 'white' }).toFormat(format).toBuffer();
  }
}
