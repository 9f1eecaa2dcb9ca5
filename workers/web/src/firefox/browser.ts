import { Fault } from '@paddock/engine';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import type { BrowsingContext, Session } from 'webdriver-bidi-protocol';
import { WebSocket } from 'ws';
import type { Browser, BrowserContext, Cookie, Tab, TabOwner } from '../browser';
import { pageScript } from '../page-script';
import { remove, startProgram, type Program } from '../process';
import { TabMaking } from '../tab-making';
import { Connection, type Event } from './connection';
import { SANDBOX } from './frame';
import { prepareProfile } from './profile';
import { FirefoxTab } from './tab';

export const SESSION_CAPABILITIES = { unhandledPromptBehavior: { default: 'ignore', beforeUnload: 'ignore' } } as const;
const LARGEST_BODY = 2 * 2 ** 20;
const SAME_SITE: Record<string, Cookie['sameSite']> = { strict: 'Strict', lax: 'Lax', none: 'None' };

export function startFirefox(path: string, folder: string, proxy: number, marionette = false): Promise<Program> {
  return startProgram(path, folder, (profile) => prepareProfile(profile, proxy, marionette), {
    env: (own) => ({ HOME: own, TMPDIR: own, MOZ_CRASHREPORTER_DISABLE: '1' }),
  });
}

const bidiUrlOf = (program: Program): Promise<string> => program.says(/BiDi listening on (\S+)\s/);

class FirefoxContext implements BrowserContext {
  readonly making = new TabMaking();
  private readonly downloads: string;
  private readonly partition;

  constructor(
    private readonly browser: Firefox,
    private readonly userContext: string,
  ) {
    this.partition = { type: 'storageKey', userContext } as const;
    this.downloads = join(browser.program.folder, `downloads-${randomUUID()}`);
    const downloadBehavior = { type: 'allowed', destinationFolder: this.downloads } as const;
    browser.bidi.tell('browser.setDownloadBehavior', { downloadBehavior, userContexts: [userContext] });
  }

  newTab(owner: TabOwner): Promise<Tab> {
    const { browser, userContext } = this;
    return this.making.inTurn(owner, async () => {
      // A window each, since only the front tab of a window is drawn.
      const { context } = await browser.bidi.send('browsingContext.create', {
        type: 'window' as BrowsingContext.CreateType,
        userContext,
      });
      return browser.tabs.get(context)!;
    });
  }

  async cookies(): Promise<Cookie[]> {
    const { cookies } = await this.browser.bidi.send('storage.getCookies', { partition: this.partition });
    return cookies.map(({ name, value: { value }, domain, path, expiry: expires = -1, httpOnly, secure, sameSite }) => {
      return { name, value, domain, path, expires, httpOnly, secure, sameSite: SAME_SITE[sameSite] ?? 'Lax' };
    });
  }

  async addCookies(cookies: Cookie[]): Promise<void> {
    for (const { value, expires, sameSite, ...others } of cookies) {
      const cookie = {
        ...others,
        value: { type: 'string', value } as const,
        expiry: expires < 0 ? undefined : Math.round(expires),
        sameSite: sameSite?.toLowerCase() as never,
      };
      await this.browser.bidi.send('storage.setCookie', { cookie, partition: this.partition });
    }
  }

  async close(): Promise<void> {
    const { browser, userContext } = this;
    await browser.bidi.send('browser.removeUserContext', { userContext });
    browser.contexts.delete(userContext);
    await remove(this.downloads);
  }
}

export class Firefox implements Browser {
  readonly bidi: Connection;
  readonly contexts = new Map<string, FirefoxContext>();
  /** By the id of the tab, and of each frame in it. */
  readonly tabs = new Map<string, FirefoxTab>();
  isAlive = true;
  /** The one holder of a browser that another tool shares. */
  private borrower?: TabOwner;

  /** Joins the session at `url`, or else makes one. */
  static async connect(program: Program, warn: (message: string) => void, url?: string): Promise<Firefox> {
    try {
      const socket = new WebSocket(url ?? `${await bidiUrlOf(program)}/session`, { perMessageDeflate: false });
      await once(socket, 'open');
      const browser = new Firefox(program, socket, warn);
      const { bidi } = browser;
      if (!url) await bidi.send('session.new', { capabilities: { alwaysMatch: SESSION_CAPABILITIES as never } });
      await Promise.all([
        bidi.send('session.subscribe', { events: ['browsingContext', 'log', 'network'] }),
        bidi.send('script.addPreloadScript', { functionDeclaration: `() => {${pageScript()}}`, sandbox: SANDBOX }),
        bidi.send('network.addDataCollector', {
          dataTypes: ['request', 'response'] as never,
          maxEncodedDataSize: LARGEST_BODY,
        }),
      ]);
      return browser;
    } catch (error) {
      await program.stop();
      throw Fault.from(error, 'launch_failed');
    }
  }

  private constructor(
    readonly program: Program,
    socket: WebSocket,
    warn: (message: string) => void,
  ) {
    this.bidi = new Connection(socket, warn);
    this.bidi.onEvent = (event, bytes) => this.route(event, bytes);
    socket.once('close', () => {
      const fault = new Fault('device_lost', 'The browser has exited');
      this.isAlive = false;
      for (const tab of this.tabs.values()) tab.fail(fault);
      this.bidi.end(fault);
      program.stop().catch(() => {});
    });
  }

  async newContext(port?: number): Promise<BrowserContext> {
    const proxy: Session.ProxyConfiguration = port
      ? { proxyType: 'manual', socksProxy: `127.0.0.1:${port}`, socksVersion: 5 }
      : { proxyType: 'direct' };
    return this.contextOf((await this.bidi.send('browser.createUserContext', { proxy })).userContext);
  }

  /** Gives the whole browser to one holder: its default context, its first tab, and each that another tool opens. */
  async lendTo(owner: TabOwner): Promise<BrowserContext> {
    const context = this.contextOf('default');
    this.borrower = owner;
    for (const info of (await this.bidi.send('browsingContext.getTree', {})).contexts) this.created(info);
    return context;
  }

  close(): Promise<void> {
    return this.program.stop();
  }

  private contextOf(id: string): FirefoxContext {
    const context = new FirefoxContext(this, id);
    this.contexts.set(id, context);
    return context;
  }

  private route(event: Event, bytes: number): void {
    if (event.method === 'browsingContext.contextCreated') return this.created(event.params);
    const { context, source } = event.params as { context?: string; source?: { context?: string } };
    const id = (context ?? source?.context)!;
    const tab = this.tabs.get(id);
    tab?.hear(event, id, bytes);
    if (event.method !== 'browsingContext.contextDestroyed' && event.method !== 'browsingContext.load') return;
    for (const [frameId, holder] of this.tabs) if (!holder.frames.has(frameId)) this.tabs.delete(frameId);
  }

  private created({ context: id, parent, originalOpener, userContext }: BrowsingContext.Info): void {
    const holder = this.tabs.get(parent!);
    if (holder) this.tabs.set(id, holder.addFrame(id, parent!));
    if (parent || this.tabs.has(id)) return;
    const opener = this.tabs.get(originalOpener!);
    const asker = opener ? undefined : this.contexts.get(userContext)?.making.asker;
    const owner = asker ?? opener?.owner ?? this.borrower;
    if (!owner) return;
    const tab = new FirefoxTab(owner, this.bidi, id, !!this.borrower, opener?.viewport);
    this.tabs.set(id, tab);
    if (!asker) owner.adopt(tab, opener);
  }
}
