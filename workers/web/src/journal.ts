import { clip } from '@paddock/contracts';
import type { LogEntry } from '@paddock/engine';
import { SCENE_SIGNAL } from './games/page/bridge';

const MOST_ENTRIES = 2_000;
const MOST_NOTICES = 10;
const MOST_SECRETS = 500;
const LONGEST_TEXT = 20_000;
/** A shorter cookie is a preference such as "dark", and redacting it would garble ordinary words. */
const SHORTEST_SECRET = 8;
const CREDENTIAL_HEADER = /^(cookie|set-cookie|(proxy-)?authorization|x-(api-key|auth-token|[cx]srf-token))$/i;

export type Headers = Record<string, string>;

export interface Exchange {
  method: string;
  url: string;
  type?: string;
  at: number;
  requestHeaders: Headers;
  status?: number;
  responseHeaders?: Headers;
  /** Until the first byte of the answer, and until its last. */
  waitMs?: number;
  ms?: number;
  bytes?: number;
  error?: string;
  /** The text of the request and of the answer, for as long as the browser keeps them. */
  sent?(): Promise<string>;
  body?(): Promise<string>;
}

export interface Download {
  name: string;
  path: string;
  bytes: number;
}

export const hasFailed = ({ error, status = 0 }: Exchange): boolean => error !== undefined || status >= 400;

export const withoutCredentials = (headers: Headers = {}): Headers =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !CREDENTIAL_HEADER.test(name)));

/** The latest entries of a list, and a count of those let go. */
class Latest<Entry> {
  readonly entries: Entry[] = [];
  dropped = 0;

  add(entry: Entry): void {
    if (this.entries.push(entry) <= MOST_ENTRIES) return;
    this.entries.shift();
    this.dropped++;
  }
}

/** What happened in one holder's tabs. Every list is bounded, whatever a page does. */
export class Journal {
  readonly logs = new Latest<LogEntry>();
  /** Apart from the rest, so that chatter cannot push them out. */
  readonly errors = new Latest<LogEntry>();
  readonly exchanges = new Latest<Exchange>();
  readonly failures = new Latest<Exchange>();
  readonly downloads: Download[] = [];
  readonly origins = new Set<string>();
  readonly secrets = new Set<string>();
  lastDialog?: string;
  /** Some page has said that it draws a scene on a canvas. */
  hasScene = false;
  private notices: string[] = [];
  private unsaid = 0;

  get errorCount(): number {
    return this.errors.entries.length + this.errors.dropped;
  }

  get console(): LogEntry[] {
    return [...this.logs.entries, ...this.errors.entries].sort((a, b) => a.at - b.at);
  }

  log(level: LogEntry['level'], text: string, source?: string): void {
    if (text === SCENE_SIGNAL) return void (this.hasScene = true);
    const entry = { level, text: clip(text, LONGEST_TEXT), at: Date.now(), source };
    (level === 'error' ? this.errors : this.logs).add(entry);
    if (level === 'error') this.notice(`Console error: ${entry.text.split('\n', 1)[0]}`);
  }

  notice(text: string): void {
    if (this.notices.length < MOST_NOTICES) this.notices.push(text);
    else this.unsaid++;
  }

  dialog(message: string, said: string): void {
    this.lastDialog = message;
    this.log('info', said, 'dialog');
    this.notice(clip(said, LONGEST_TEXT));
  }

  takeNotices(): string[] {
    const notices = this.unsaid > 0 ? [...this.notices, `(and ${this.unsaid} more)`] : this.notices;
    this.notices = [];
    this.unsaid = 0;
    return notices;
  }

  downloaded(name: string, file?: Omit<Download, 'name'>): void {
    if (file) this.downloads.push({ name, ...file });
    this.notice(file ? `Downloaded ${name} (${file.bytes} bytes)` : `The download ${name} failed`);
  }

  began(exchange: Pick<Exchange, 'method' | 'url' | 'type' | 'requestHeaders' | 'sent'>): Exchange {
    this.learnFrom(exchange.requestHeaders);
    const kept = { ...exchange, url: clip(exchange.url, LONGEST_TEXT), at: Date.now() };
    this.exchanges.add(kept);
    return kept;
  }

  /** The requests that scripts have sent since some time, and that have no answer yet. */
  unanswered(since: number): Exchange[] {
    return this.exchanges.entries.filter(
      ({ at, type, status, ms, error }) =>
        at >= since && (type === 'fetch' || type === 'xhr') && (status ?? ms ?? error) === undefined,
    );
  }

  ended(exchange: Exchange): void {
    if (!hasFailed(exchange) || exchange.url.endsWith('/favicon.ico')) return;
    this.failures.add(exchange);
    // A server's own error page throws nothing, and would pass for a healthy one.
    if (exchange.type === 'document' && exchange.error === undefined)
      return this.log('error', `The page ${exchange.url} answered with status ${exchange.status}`, 'network');
    this.notice(`Request failed: ${exchange.method} ${exchange.url} ${exchange.error ?? exchange.status}`);
  }

  visited(url: string): void {
    if (/^https?:/.test(url) && this.origins.size < MOST_ENTRIES) this.origins.add(new URL(url).origin);
  }

  keepSecret(value: string): void {
    if (value.length < SHORTEST_SECRET) return;
    if (this.secrets.size < MOST_SECRETS) this.secrets.add(value);
  }

  /** Remembers the credentials among some headers, so that they are redacted wherever else they turn up. */
  learnFrom(headers: Headers): void {
    for (const [name, value] of Object.entries(headers)) {
      if (!CREDENTIAL_HEADER.test(name)) continue;
      const pairs = /^cookie$/i.test(name)
        ? value.split(';')
        : /^set-cookie$/i.test(name) && value.split('\n').map((line) => line.split(';', 1)[0]!);
      if (pairs) for (const pair of pairs) this.keepSecret(pair.slice(pair.indexOf('=') + 1).trim());
      else this.keepSecret(value.replace(/^\w+ +/, ''));
    }
  }
}
