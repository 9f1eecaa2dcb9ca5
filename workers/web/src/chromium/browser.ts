import { Fault } from '@paddock/engine';
import type { Protocol } from 'devtools-protocol';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Browser, BrowserContext, Cookie, Tab, TabOwner } from '../browser';
import { remove, startProgram, type Program } from '../process';
import { batchPrefix } from '../programs';
import { TabMaking } from '../tab-making';
import { Connection, type Session } from './connection';
import { flagsFor, proxyAt, type ChromiumOptions } from './flags';
import { ChromiumTab } from './tab';

const MOST_DOWNLOADED = 512 * 2 ** 20;

class ChromiumContext implements BrowserContext {
  readonly downloads: string;
  readonly making = new TabMaking();

  constructor(
    private readonly browser: Chromium,
    private readonly browserContextId?: string,
  ) {
    this.downloads = join(browser.program.folder, `downloads-${randomUUID()}`);
    browser.root.tell('Browser.setDownloadBehavior', {
      behavior: 'allowAndName',
      browserContextId,
      downloadPath: this.downloads,
      eventsEnabled: true,
    });
  }

  newTab(owner: TabOwner): Promise<Tab> {
    const { browser, browserContextId } = this;
    return this.making.inTurn(owner, async () => {
      const { targetId } = await browser.root.send('Target.createTarget', {
        url: 'about:blank',
        browserContextId,
        newWindow: true,
      });
      return browser.tabs.get(targetId)!;
    });
  }

  async cookies(): Promise<Cookie[]> {
    const { cookies } = await this.browser.root.send('Storage.getCookies', { browserContextId: this.browserContextId });
    return cookies.map(({ name, value, domain, path, expires, httpOnly, secure, sameSite = 'Lax' }) => {
      return { name, value, domain, path, expires, httpOnly, secure, sameSite };
    });
  }

  async addCookies(cookies: Cookie[]): Promise<void> {
    await this.browser.root.send('Storage.setCookies', { browserContextId: this.browserContextId, cookies });
  }

  async close(): Promise<void> {
    const { browser, browserContextId } = this;
    if (!browserContextId) return browser.close();
    await browser.root.send('Target.disposeBrowserContext', { browserContextId }).catch((error: unknown) => {
      if (browser.isAlive) throw error;
    });
    browser.contexts.delete(browserContextId);
    await remove(this.downloads);
  }
}

export class Chromium implements Browser {
  readonly root: Session;
  readonly contexts = new Map<string | undefined, ChromiumContext>();
  readonly tabs = new Map<string, ChromiumTab>();
  isAlive = true;
  /** In a browser that other tools share, the context of its one holder, and that holder. */
  private lent?: { context: ChromiumContext; owner: TabOwner };

  static async launch(
    path: string,
    folder: string,
    options: ChromiumOptions,
    warn: (message: string) => void,
  ): Promise<Chromium> {
    const program = await startProgram(path, folder, (profile) => flagsFor(profile, options), {
      pipes: 2,
      prefix: await batchPrefix(),
    });
    const browser = new Chromium(program, warn);
    const attachment = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{ type: 'page' }] };
    await browser.root.send('Target.setAutoAttach', attachment).catch(async () => {
      await program.stop();
      throw await program.failure;
    });
    return browser;
  }

  private constructor(
    readonly program: Program,
    warn: (message: string) => void,
  ) {
    const [, , , toBrowser, fromBrowser] = program.child.stdio;
    const connection = new Connection(toBrowser as Writable, fromBrowser as Readable, warn);
    this.root = connection.root;
    this.root.on('Target.attachedToTarget', (event) => this.attached(event));
    this.root.on('Target.detachedFromTarget', ({ sessionId, targetId }) => {
      this.tabs.get(targetId!)?.closed();
      this.tabs.delete(targetId!);
      connection.detach(sessionId);
    });
    this.watchDownloads();
    const lose = (): void => {
      const fault = new Fault('device_lost', 'The browser has exited');
      this.isAlive = false;
      for (const tab of this.tabs.values()) tab.fail(fault);
      connection.end(fault);
    };
    fromBrowser!.once('close', lose);
    void program.exited.then(lose);
  }

  async newContext(proxy?: number): Promise<BrowserContext> {
    const { browserContextId } = await this.root.send('Target.createBrowserContext', proxy ? proxyAt(proxy) : {});
    const context = new ChromiumContext(this, browserContextId);
    this.contexts.set(browserContextId, context);
    return context;
  }

  /** Gives the whole browser to one holder: its default context, and every page that another tool opens. */
  lendTo(owner: TabOwner): BrowserContext {
    this.lent = { context: new ChromiumContext(this), owner };
    return this.lent.context;
  }

  close(): Promise<void> {
    return this.program.stop();
  }

  private attached({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    const { targetId, openerId, browserContextId } = targetInfo;
    const context = this.lent?.context ?? this.contexts.get(browserContextId);
    const opener = this.tabs.get(openerId!);
    const asker = opener ? undefined : context?.making.asker;
    const owner = asker ?? opener?.owner ?? this.lent?.owner;
    if (!context || !owner) return this.root.tell('Target.closeTarget', { targetId });
    const session = this.root.connection.attach(sessionId);
    const tab = new ChromiumTab(owner, session, targetId, context.downloads, !!this.lent);
    this.tabs.set(targetId, tab);
    tab.start(opener?.viewport);
    if (!asker) owner.adopt(tab, opener);
  }

  private watchDownloads(): void {
    const running = new Map<string, { tab: ChromiumTab; name: string }>();
    this.root.on('Browser.downloadWillBegin', ({ guid, frameId, suggestedFilename }) => {
      const tab = [...this.tabs.values()].find(({ frames }) => frames.has(frameId));
      if (tab) running.set(guid, { tab, name: suggestedFilename });
      tab?.frames.get(frameId)!.setNavigation(undefined);
    });
    this.root.on('Browser.downloadProgress', ({ guid, state, receivedBytes: bytes }) => {
      const { tab, name } = running.get(guid) ?? {};
      if (!tab || name === undefined) return;
      const total = tab.owner.journal.downloads.reduce((sum, done) => sum + done.bytes, bytes);
      if (total > MOST_DOWNLOADED) tab.abandon('The page was closed: it downloaded more than 512 MB');
      if (state === 'inProgress') return;
      running.delete(guid);
      tab.owner.journal.downloaded(
        name,
        state === 'completed' ? { bytes, path: join(tab.downloads, guid) } : undefined,
      );
    });
  }
}
