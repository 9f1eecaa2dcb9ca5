import type { Viewport } from '@paddock/contracts';
import { Fault, type Frame } from '@paddock/engine';
import type { Protocol } from 'devtools-protocol';
import { DEFAULT_VIEWPORT, Tab, type CaptureWishes, type TabOwner } from '../browser';
import { FloodMeter } from '../flood';
import { gameScript } from '../games/toolbox';
import { pageScript } from '../page-script';
import type { Session } from './connection';
import { ChromiumFrame, explainException, WORLD } from './frame';
import { ChromiumInput } from './input';
import { answerRequests, recordConsole, Traffic } from './recording';
import { Screen } from './screen';

export class ChromiumTab extends Tab {
  readonly main: ChromiumFrame;
  readonly input: ChromiumInput;
  readonly frames = new Map<string, ChromiumFrame>();
  ready: Promise<unknown> = Promise.resolve();
  /** The page's own, and one for each frame or worker that runs elsewhere. */
  private readonly sessions = new Map<Session, 'document' | 'worker'>();
  private readonly screen: Screen;
  private readonly traffic: Traffic;
  private readonly flood = new FloodMeter(this);
  private documents = 0;
  private intercepts = false;
  private preloaded?: string;
  private readonly preloadIds = new WeakMap<Session, string>();

  constructor(
    owner: TabOwner,
    readonly session: Session,
    private readonly targetId: string,
    readonly downloads: string,
    /** Another tool may set the page's size. */
    private readonly isLent: boolean,
  ) {
    super(owner);
    this.main = this.frameIn(session, targetId);
    this.screen = new Screen(session, () => this.documents === 0, isLent);
    this.input = new ChromiumInput(session, this.screen);
    this.traffic = new Traffic(owner.journal);
  }

  get hasFrames(): boolean {
    return this.frames.size > 1;
  }

  start(viewport = DEFAULT_VIEWPORT): void {
    const { session } = this;
    session.on('Page.domContentEventFired', () => this.reach('parsed'));
    session.on('Page.loadEventFired', () => this.reach('loaded'));
    session.on('Page.javascriptDialogOpening', (dialog) => this.answerDialog(dialog));
    session.on('Inspector.targetCrashed', () => this.fail(new Fault('crashed', 'The page has crashed')));
    session.tell('Emulation.setFocusEmulationEnabled', { enabled: true });
    if (this.isLent) session.on('Page.frameResized', () => void this.measure().catch(() => {}));
    else this.resize(viewport).catch(() => {});
    this.ready = this.watch(session, 'document');
    this.ready.catch(() => {});
  }

  fail(fault: Fault): void {
    this.fault ??= fault;
    for (const session of this.sessions.keys()) session.end(this.fault);
    this.stateChanged();
  }

  closed(): void {
    this.isClosed = true;
    for (const { id } of this.sessions.keys()) this.session.connection.detach(id!);
    this.stateChanged();
  }

  async navigate(url: string): Promise<string | undefined> {
    const before = this.documents;
    const { errorText, loaderId, isDownload } = await this.session.send('Page.navigate', { url });
    if (isDownload) return undefined;
    if (errorText && errorText !== 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') return errorText;
    if (loaderId) await this.until(() => this.documents > before);
    return undefined;
  }

  async back(): Promise<boolean> {
    const { entries, currentIndex } = await this.session.send('Page.getNavigationHistory');
    const entry = entries[currentIndex - 1];
    if (entry) await this.session.send('Page.navigateToHistoryEntry', { entryId: entry.id });
    return !!entry;
  }

  reload(): Promise<void> {
    return this.session.send('Page.reload');
  }

  resize(viewport: Viewport): Promise<void> {
    return this.screen.resize((this.viewport = viewport));
  }

  async capture({ scale, lossy }: CaptureWishes = {}): Promise<Frame> {
    if (this.isLent) await this.measure();
    // Drawing at another scale would undo the size that another tool has set.
    return this.screen.capture(this.viewport, { scale: this.isLent ? undefined : scale, lossy });
  }

  film(listener: (frame: Frame) => void, side: number): () => void {
    return this.screen.film(listener, side);
  }

  override draw(): Promise<void> {
    return this.screen.turnOn();
  }

  async evaluate(expression: string): Promise<unknown> {
    const { result, exceptionDetails } = await this.session
      .send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true, userGesture: true })
      .catch((error: unknown) => Promise.reject(Fault.from(error, 'script_error')));
    if (exceptionDetails) throw new Fault('script_error', explainException(exceptionDetails));
    return result.unserializableValue ?? result.value;
  }

  override async preload(source: string): Promise<void> {
    this.preloaded = source;
    const documents = [...this.sessions].filter(([, kind]) => kind === 'document');
    await Promise.all(documents.map(([session]) => this.preloadIn(session)));
  }

  async intercept(): Promise<void> {
    if (this.intercepts) return;
    this.intercepts = true;
    const documents = [...this.sessions].filter(([, kind]) => kind === 'document');
    await Promise.all(documents.map(([session]) => answerRequests(session, this.owner)));
  }

  async close(): Promise<void> {
    if (!this.isClosed) await this.session.connection.root.send('Target.closeTarget', { targetId: this.targetId });
  }

  /** Listens to a target that waits to start, and then lets it. */
  private watch(session: Session, kind: 'document' | 'worker'): Promise<unknown> {
    this.sessions.set(session, kind);
    session.meter = (method, bytes) => method === 'Page.screencastFrame' || this.flood.count(bytes);
    if (kind === 'document') {
      this.followFrames(session);
      session.tell('Page.enable');
      session.tell('Page.addScriptToEvaluateOnNewDocument', { source: pageScript(), worldName: WORLD });
      session.tell('Page.addScriptToEvaluateOnNewDocument', { source: gameScript('hook') });
      if (this.preloaded) this.preloadIn(session).catch(() => {});
      if (this.intercepts) answerRequests(session, this.owner).catch(() => {});
    }
    recordConsole(session, this.owner.journal);
    this.traffic.record(session);
    session.on('Target.attachedToTarget', (event) => this.attached(event));
    session.on('Target.detachedFromTarget', ({ sessionId }) => this.detached(sessionId));
    session.tell('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
    return session.send('Runtime.runIfWaitingForDebugger');
  }

  private async preloadIn(session: Session): Promise<void> {
    const identifier = this.preloadIds.get(session);
    if (identifier) session.tell('Page.removeScriptToEvaluateOnNewDocument', { identifier });
    const script = { source: this.preloaded!, runImmediately: true };
    this.preloadIds.set(session, (await session.send('Page.addScriptToEvaluateOnNewDocument', script)).identifier);
  }

  private attached({ sessionId, targetInfo: { type, targetId } }: Protocol.Target.AttachedToTargetEvent): void {
    const session = this.session.connection.attach(sessionId);
    if (type === 'iframe') {
      this.frameIn(session, targetId);
      // The browser sends a press to another process by what it has drawn there.
      this.screen.turnOn().catch(() => {});
      session.on('Inspector.targetCrashed', () => session.end(new Error('The frame has crashed')));
    }
    this.watch(session, type === 'iframe' ? 'document' : 'worker').catch(() => {});
  }

  private detached(sessionId: string): void {
    this.session.connection.detach(sessionId);
    for (const session of this.sessions.keys()) if (session.id === sessionId) this.sessions.delete(session);
    for (const frame of this.frames.values()) if (frame.session.id === sessionId) this.frames.delete(frame.id);
  }

  /** The frame of an id, now known to be held by a session. */
  private frameIn(session: Session, id: string): ChromiumFrame {
    const frame = this.frames.get(id) ?? new ChromiumFrame(this, id, session);
    if (frame.session !== session) Object.assign(frame, { session, world: undefined });
    this.frames.set(id, frame);
    return frame;
  }

  private followFrames(session: Session): void {
    const forgetWorlds = (id?: number): void => {
      for (const frame of this.frames.values())
        if (frame.session === session && (id === undefined || frame.world?.id === id)) frame.world = undefined;
    };
    const advance = (id: string, from: ChromiumFrame['navigation'], to: ChromiumFrame['navigation']): void => {
      const frame = this.frames.get(id);
      if (frame && frame.navigation === from) frame.setNavigation(to);
    };
    session.on('Runtime.executionContextCreated', ({ context: { name, id, uniqueId, auxData } }) => {
      if (name === WORLD) this.frameIn(session, auxData.frameId).world = { id, uniqueId };
    });
    session.on('Runtime.executionContextDestroyed', ({ executionContextId }) => forgetWorlds(executionContextId));
    session.on('Runtime.executionContextsCleared', () => forgetWorlds());
    session.on('Page.frameAttached', ({ frameId }) => this.frames.has(frameId) || this.frameIn(session, frameId));
    session.on('Page.frameDetached', ({ frameId, reason }) => reason === 'swap' || this.frames.delete(frameId));
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (disposition === 'currentTab') advance(frameId, undefined, 'requested');
    });
    session.on('Page.frameStartedNavigating', ({ frameId, navigationType }) => {
      if (!/sameDocument/i.test(navigationType)) this.frames.get(frameId)?.setNavigation('started');
    });
    session.on('Page.frameStoppedLoading', ({ frameId }) => {
      advance(frameId, 'started', undefined);
      if (frameId === this.targetId) this.reach('loaded');
    });
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId === this.targetId) Object.assign(this, { url, arrivals: this.arrivals + 1 });
      advance(frameId, 'requested', undefined);
      this.stateChanged();
    });
    session.on('Page.frameNavigated', ({ frame }) => this.arrived(session, frame));
  }

  private arrived(session: Session, { id, url, urlFragment = '', unreachableUrl }: Protocol.Page.Frame): void {
    this.owner.journal.visited(url);
    if (id === this.targetId) {
      this.url = unreachableUrl ?? url + urlFragment;
      this.isErrorPage = unreachableUrl !== undefined;
      this.stage = 'loading';
      this.documents++;
      this.arrivals++;
      for (const other of this.frames.keys()) if (other !== id) this.frames.delete(other);
    }
    this.frameIn(session, id).setNavigation(undefined);
  }

  private reach(stage: Tab['stage']): void {
    this.stage = stage;
    this.stateChanged();
  }

  private answerDialog({ type, message, defaultPrompt }: Protocol.Page.JavascriptDialogOpeningEvent): void {
    const answer = this.owner.answer(type, message, this);
    if (!answer) return;
    this.session.tell('Page.handleJavaScriptDialog', {
      accept: answer.accept,
      promptText: answer.text ?? defaultPrompt,
    });
    if (type === 'beforeunload' && !answer.accept) this.main.setNavigation(undefined);
  }
}
