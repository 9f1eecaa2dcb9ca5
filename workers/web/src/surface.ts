import type { Property } from '@paddock/contracts';
import {
  Fault,
  Progress,
  type Action,
  type Artifact,
  type Capabilities,
  type Found,
  type Frame,
  type Handlers,
  type LogEntry,
  type Outcome,
  type Query,
  type Selector,
  type Surface,
  type UiNode,
} from '@paddock/engine';
import { Actions } from './actions';
import type { PageFrame, Tab } from './browser';
import { Camera } from './camera';
import { ask, Documents } from './documents';
import { evidenceOf } from './evidence';
import { resolveUrl, revisit, visit } from './navigation';
import type { Readiness } from './page/api';
import type { Seat } from './seat';
import { webVerbs } from './verbs';

const CHANGE_WAIT_MS = 100;
/** A page that never stops changing is not read more often than this. */
const SHORTEST_POLL_MS = 8;
const SETTLE_MS = 300;
const ANSWERS_MS = 1_500;

const CAPABILITIES: Capabilities = {
  // prettier-ignore
  actions: [
    'open', 'back', 'reload', 'click', 'doubleClick', 'longPress', 'hover', 'fill', 'type', 'press', 'select', 'scroll',
    'swipe', 'reveal', 'drag', 'upload', 'viewport',
  ],
  properties: ['url', 'title', 'consoleErrors', 'download', 'lastDialog'],
  css: true,
  style: true,
  patienceMs: 5_000,
};

const cssOf = ({ css, within }: Selector): string[] => [
  ...(css === undefined ? [] : [css]),
  ...(within ? cssOf(within) : []),
];

export class WebSurface implements Surface {
  readonly capabilities: Capabilities;
  readonly verbs: Handlers = webVerbs(this);
  readonly endpoints: Surface['endpoints'];
  private readonly camera: Camera;
  private actedAt = Infinity;
  private readonly readers = new WeakMap<Tab, Documents>();
  /** What the last `find` made ready for the action that it was told would follow. */
  private prepared?: { handle: string; frame: PageFrame; ready: Readiness };

  constructor(
    readonly seat: Seat,
    /** What relative URLs count from. */
    private base: string | undefined,
    private readonly fullEvidence: boolean,
  ) {
    this.capabilities = { ...CAPABILITIES, ...seat.capabilities };
    this.endpoints = seat.endpoints;
    this.camera = new Camera(seat.tabs);
    if (fullEvidence && this.capabilities.streamsEveryFrame) this.camera.keepFilming();
  }

  get tab(): Tab {
    return this.seat.tabs.current;
  }

  get documents(): Documents {
    const { tab } = this;
    if (!this.readers.has(tab)) this.readers.set(tab, new Documents(tab));
    return this.readers.get(tab)!;
  }

  resolve(url: string): string {
    return resolveUrl(url, this.base);
  }

  /** Shows the target's first page. A frame of the blank tab before it is no step's. */
  async begin(url: string, progress: Progress): Promise<void> {
    await visit(this.tab, url, this.seat.gate, progress);
    this.camera.expectChange();
  }

  async find(query: Query, progress: Progress): Promise<Found> {
    const { documents, tab } = this;
    await this.takePrepared();
    const { ready, ...found } = await documents
      .steadily(progress, () => documents.find(query))
      .catch(async (error: unknown) => {
        if (!(error instanceof Fault)) await this.checkCss(query.selector);
        throw error;
      });
    if (ready) this.prepared = { handle: found.nodes[0]!.handle, frame: tab.main, ready };
    return found;
  }

  tree(progress: Progress): Promise<UiNode> {
    const { documents } = this;
    return documents.steadily(progress, () => documents.tree());
  }

  async act(action: Action, progress: Progress): Promise<Outcome> {
    const { tabs, gate } = this.seat;
    const ready = await this.takePrepared(
      'node' in action ? action.node : 'at' in action ? action.at?.node : undefined,
    );
    this.actedAt = Date.now();
    tabs.isActing = true;
    try {
      switch (action.kind) {
        case 'open': {
          const url = this.resolve(action.url);
          if (url !== 'about:blank') this.base ??= url;
          await visit(this.tab, url, gate, progress);
          break;
        }
        case 'back':
        case 'reload':
          await revisit(this.tab, action.kind, progress);
          break;
        case 'viewport':
          await this.tab.resize(action.viewport);
          await this.settle(progress);
          break;
        default:
          return await new Actions(this.documents).perform(action, ready);
      }
      return { done: true };
    } finally {
      tabs.isActing = false;
      this.camera.expectChange();
    }
  }

  capture(progress: Progress, options?: { scale?: number }): Promise<Frame> {
    const { documents, tab } = this;
    return documents.steadily(progress, () => tab.capture(options));
  }

  async property(name: Property, progress: Progress): Promise<unknown> {
    const { documents, tab } = this;
    const { journal } = this.seat.tabs;
    // Once the page has answered, all that it reported before has been heard too.
    const { url, title, loading } = await documents.steadily(progress, () => ask(tab.main, 'about'));
    if (name === 'url') return tab.isErrorPage ? tab.url : url;
    if (name === 'title') return title;
    if (name === 'lastDialog') return journal.lastDialog;
    if (name === 'download') return journal.downloads.map((download) => download.name);
    if (loading || tab.isErrorPage) throw new Fault('read_failed', 'The page has not loaded');
    return journal.errorCount;
  }

  async logs(): Promise<LogEntry[]> {
    await this.learnCookies();
    return this.seat.tabs.journal.console;
  }

  async evaluate(expression: string): Promise<unknown> {
    const value = await this.tab.evaluate(expression).finally(() => this.camera.expectChange());
    await this.learnCookies();
    return value;
  }

  isolated: NonNullable<Surface['isolated']> = ({ source, argument, scope }, progress) => {
    const { documents } = this;
    return documents.steadily(progress, () => documents.everywhere(source, argument, scope));
  };

  async changed(): Promise<void> {
    try {
      await ask(this.tab.main, 'nextChange', CHANGE_WAIT_MS, SHORTEST_POLL_MS);
    } catch {
      await new Progress(0).sleep(SHORTEST_POLL_MS);
    }
    this.camera.expectChange();
  }

  async settle(progress: Progress): Promise<void> {
    const { documents, tab } = this;
    const still = (): Promise<void> => documents.steadily(progress, () => ask(tab.main, 'settle', SETTLE_MS));
    const { journal } = this.seat.tabs;
    const deadline = performance.now() + ANSWERS_MS;
    const since = this.actedAt;
    this.actedAt = Infinity;
    await still();
    // What a click does is often in the answer to the request that it sent.
    while (journal.unanswered(since).length > 0) {
      if (performance.now() > deadline) return journal.notice(`Still loading: ${journal.unanswered(since)[0]!.url}`);
      await progress.sleep(SHORTEST_POLL_MS);
      if (journal.unanswered(since).length === 0) await still();
    }
  }

  stream(listener: (frame: Frame) => void): () => void {
    return this.camera.stream(listener);
  }

  drawn(): Promise<void> {
    return ask(this.tab.main, 'drawn');
  }

  glance(progress: Progress): Promise<Frame> {
    return this.capabilities.streamsEveryFrame ? this.camera.glance(progress) : this.capture(progress);
  }

  notices(): string[] {
    this.seat.tabs.dialogs = 0;
    return this.seat.tabs.journal.takeNotices();
  }

  assertAlive(): void {
    if (this.tab.fault) throw this.tab.fault;
  }

  async evidence(): Promise<Artifact[]> {
    const { journal } = this.seat.tabs;
    if (this.fullEvidence || journal.console.length + journal.failures.entries.length > 0) await this.learnCookies();
    return evidenceOf(journal, this.fullEvidence);
  }

  secrets(): string[] {
    return [...this.seat.tabs.journal.secrets];
  }

  close(): Promise<void> {
    this.camera.close();
    return this.seat.leave();
  }

  /** A cookie that a script set may be printed before any request has carried it. */
  async learnCookies(): Promise<void> {
    const cookies = await this.seat.context.cookies().catch(() => []);
    for (const { value } of cookies) this.seat.tabs.journal.keepSecret(value);
  }

  /** What was made ready for a node. If it was for another, the page stops guarding that one. */
  private async takePrepared(node?: UiNode): Promise<Readiness | undefined> {
    const { prepared } = this;
    this.prepared = undefined;
    if (!prepared || prepared.handle === node?.handle) return prepared?.ready;
    await ask(prepared.frame, 'release').catch(() => {});
    return undefined;
  }

  private async checkCss(selector: Selector): Promise<void> {
    for (const css of cssOf(selector))
      if (!(await ask(this.tab.main, 'isCss', css))) throw new Fault('invalid', `"${css}" is not a CSS selector`);
  }
}
