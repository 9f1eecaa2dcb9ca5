import { clip, toMs, type StepOf } from '@paddock/contracts';
import { Fault, textTest, type Finished, type StepContext } from '@paddock/engine';
import { inBlankPage } from '../blank-page';
import { ask } from '../documents';
import { describeExchange, recordOf } from '../evidence';
import { hasFailed, withoutCredentials, type Exchange, type Headers } from '../journal';
import type { WebSurface } from '../surface';

const REQUESTS_LISTED = 30;
const BODY_SHOWN = 2_000;
const ANSWER_SHOWN = 8_000;
const LARGEST_ANSWER = 1_000_000;
const LET_GO = '(no longer held by the browser)';
const TEXTUAL = /^text\/|json|xml|javascript|urlencoded/;

interface Message {
  headers?: Headers;
  body?: string;
  json?: unknown;
}

function messageOf({ headers = {}, body, json }: Message): { headers: Headers; body?: string } {
  const given = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  if (json === undefined) return { headers: given, body };
  return { headers: { 'content-type': 'application/json', ...given }, body: JSON.stringify(json) };
}

async function answerOf({ responseHeaders = {}, body }: Exchange): Promise<string | undefined> {
  const type = Object.entries(responseHeaders).find(([name]) => name.toLowerCase() === 'content-type')?.[1] ?? '';
  return TEXTUAL.test(type) ? body?.().catch(() => LET_GO) : undefined;
}

export async function network(step: StepOf<'network'>, context: StepContext, surface: WebSurface): Promise<Finished> {
  const { contains = '', failed, bodies, limit = REQUESTS_LISTED } = step.network ?? {};
  // Once the page has answered, all that it reported before has been heard too.
  await context.read(ask(surface.tab.main, 'about').catch(() => {}));
  await surface.learnCookies();
  const mentions = textTest(contains, { part: true });
  const matching = surface.seat.tabs.journal.exchanges.entries.filter(
    (exchange) => mentions(exchange.url) && (failed === undefined || hasFailed(exchange) === failed),
  );
  const shown = (text?: string): string | undefined =>
    text && clip(context.target.recorder.redactor.text(text), BODY_SHOWN);
  const listed = await context.read(
    Promise.all(
      matching.slice(-limit).map(async (exchange) => {
        const sent = bodies ? shown(await exchange.sent?.().catch(() => LET_GO)) : undefined;
        const received = bodies ? shown(await answerOf(exchange)) : undefined;
        const lines = [describeExchange(exchange), sent && `  sent: ${sent}`, received && `  received: ${received}`];
        return { text: lines.filter(Boolean).join('\n'), value: { ...recordOf(exchange), sent, received } };
      }),
    ),
  );
  const cut = matching.length > limit ? [`(cut: ${matching.length - limit} earlier requests)`] : [];
  const text = [...cut, ...listed.map((entry) => entry.text)].join('\n') || '(no requests)';
  return { output: { text, value: listed.map((entry) => entry.value) } };
}

/** Runs in a page. It stops reading at the limit, since an answer may have no end. */
const FETCH = `async (url, init, most) => {
  const response = await fetch(url, init);
  let body = '';
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let part; body.length <= most && reader && !(part = await reader.read()).done; ) body += part.value;
  return { status: response.status, headers: Object.fromEntries(response.headers), body: body.slice(0, most + 1) };
}`;

export async function request(step: StepOf<'request'>, context: StepContext, surface: WebSurface): Promise<Finished> {
  const { seat } = surface;
  const url = surface.resolve(step.request);
  const message = messageOf(step);
  const method = step.method?.toUpperCase() ?? (message.body === undefined ? 'GET' : 'POST');
  if (url === 'about:blank') throw new Fault('invalid', 'A request needs an http or https URL');
  if (message.body !== undefined && (method === 'GET' || method === 'HEAD'))
    throw new Fault('invalid', `A ${method} request has no body`);
  seat.tabs.journal.learnFrom(message.headers);
  const began = performance.now();
  const call = `(${FETCH})(...${JSON.stringify([url, { ...message, method, cache: 'no-store' }, LARGEST_ANSWER])})`;
  const answer = await inBlankPage(seat, new URL(url).origin, call, context.progress).catch((error: unknown) => {
    if (!(error instanceof Fault) || !['script_error', 'timeout'].includes(error.code)) throw error;
    const reason = `${method} ${url} failed: ${error.message.split('\n', 1)[0]}`;
    throw seat.gate?.faultSince(began) ?? new Fault('unreachable', reason);
  });
  await surface.learnCookies();
  const { status, headers, body } = answer as Required<Message> & { status: number };
  if (body.length > LARGEST_ANSWER)
    throw new Fault('invalid', `The answer is longer than ${LARGEST_ANSWER} characters`);
  seat.tabs.journal.learnFrom(headers);
  const shown = clip(context.target.recorder.redactor.text(body), ANSWER_SHOWN);
  const value = { status, headers: withoutCredentials(headers), body: shown };
  return { output: { text: `${status} ${method} ${url}\n${shown}`, value }, read: body };
}

/** Whether a URL fits a pattern in which `*` stands for anything. A pattern with no query ignores the URL's. */
function fits(pattern: string, url: string): boolean {
  const text = pattern.includes('?') ? url : url.split('?', 1)[0]!;
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const found = at < 0 ? -1 : text.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && text.slice(at).endsWith(last);
}

export async function mock(step: StepOf<'mock'>, context: StepContext, surface: WebSurface): Promise<undefined> {
  const pattern = typeof step.mock === 'string' && !step.mock.startsWith('*') ? surface.resolve(step.mock) : step.mock;
  const isWanted = typeof pattern === 'string' ? (url: string) => fits(pattern, url) : textTest(pattern);
  const { headers, body = '' } = messageOf(step);
  const adding = surface.seat.tabs.addMock({
    matches: (method, url) => method === (step.method?.toUpperCase() ?? method) && isWanted(url),
    left: step.times ?? Infinity,
    status: step.status ?? 200,
    headers: { 'content-type': 'text/html; charset=utf-8', ...headers },
    body,
    abort: step.abort,
    delayMs: step.delay === undefined ? undefined : toMs(step.delay),
  });
  await context.progress.race(adding);
}
