import { Controller } from '@nestjs/common';
import { InvalidInput, type HttpExchange } from '@paddock/contracts';
import { refusalOf } from '../http/refusal';
import { Route, type Call } from '../http/route';
import { notHolder } from '../leases/admission';
import { Leases } from '../leases/leases';
import { Ledger } from '../leases/ledger';
import { Exposure } from './exposure';

type Response = HttpExchange['response'];
type HubCall = Call<'GET /wd/hub/*'>;
type LeaseCall = Call<'GET /v1/exposed/:id/:key/webdriver/*'>;
type Capabilities = { browserName?: string; browserVersion?: string; 'paddock:target'?: object };

const BROWSERS: Record<string, object> = {
  '': {},
  chrome: {},
  chromium: {},
  'chrome-headless-shell': {},
  firefox: { browser: 'firefox' },
};

/** The target that a new session's capabilities ask for. */
function targetOf(body: unknown): object {
  const { alwaysMatch, firstMatch } =
    (body as { capabilities?: { alwaysMatch?: Capabilities; firstMatch?: Capabilities[] } })?.capabilities ?? {};
  const choices = (Array.isArray(firstMatch) && firstMatch.length > 0 ? firstMatch : [{}]).map((each) => ({
    ...alwaysMatch,
    ...each,
  }));
  const chosen = choices.find(({ browserName = '' }) => Object.hasOwn(BROWSERS, browserName));
  if (!chosen) throw new InvalidInput(`browserName: expected chrome or firefox, not "${choices[0]!.browserName}"`);
  return {
    ...BROWSERS[chosen.browserName ?? ''],
    version: chosen.browserVersion || undefined,
    ...chosen['paddock:target'],
  };
}

/** Selenium's clients show only errors in WebDriver's own form. */
async function answer({ reply, params }: HubCall | LeaseCall, work: () => Promise<Response>): Promise<string> {
  const { status, body } = await work().catch((cause: unknown): Response => {
    const { status, message } = refusalOf(cause, reply.request.routeOptions.bodyLimit);
    const [code, error] =
      params['*'] === 'session'
        ? [500, 'session not created']
        : status === 404 || status === 410
          ? [404, 'invalid session id']
          : [500, 'unknown error'];
    return { status: code, body: { value: { error, message, stacktrace: '' } } };
  });
  reply.status(status).type('application/json');
  return JSON.stringify(body);
}

/** W3C WebDriver: to one lease's browser, or as at a Selenium Grid, where each session is a lease. */
@Controller()
export class WebDriverController {
  constructor(
    private readonly exposure: Exposure,
    private readonly leases: Leases,
    private readonly ledger: Ledger,
  ) {}

  @Route('GET /v1/exposed/:id/:key/webdriver/*')
  getOnLease(call: LeaseCall): Promise<string> {
    return answer(call, async () =>
      this.exposure.command(call, await this.exposure.unlock(call.params), call.params['*']),
    );
  }

  @Route('POST /v1/exposed/:id/:key/webdriver/*')
  postOnLease(call: LeaseCall): Promise<string> {
    return this.getOnLease(call);
  }

  @Route('DELETE /v1/exposed/:id/:key/webdriver/*')
  deleteOnLease(call: LeaseCall): Promise<string> {
    return this.getOnLease(call);
  }

  @Route('GET /wd/hub/*')
  getOnHub(call: HubCall): Promise<string> {
    return answer(call, () => this.route(call));
  }

  @Route('POST /wd/hub/*')
  postOnHub(call: HubCall): Promise<string> {
    return this.getOnHub(call);
  }

  @Route('DELETE /wd/hub/*')
  deleteOnHub(call: HubCall): Promise<string> {
    return this.getOnHub(call);
  }

  /** A session's id is its lease's id and the browser driver's own, so that any coordinator can route it. */
  private async route(call: HubCall): Promise<Response> {
    const path = call.params['*'];
    if (path === 'status') return { status: 200, body: { value: { ready: true, message: 'Paddock is ready' } } };
    if (path === 'session' && call.request.method === 'POST') return this.newSession(call);
    const [, id = '', session, rest] = /^session\/(\w+)\.([^/]+)(.*)$/s.exec(path) ?? [];
    const lease = await this.leases.active(call.caller, id);
    if (lease.tokenId !== call.caller.id) throw notHolder(lease);
    const response = await this.exposure.command(call, lease, `session/${session}${rest}`);
    if (call.request.method === 'DELETE' && !rest) await this.ledger.stop(id, {});
    return response;
  }

  private async newSession(call: HubCall): Promise<Response> {
    const lease = await this.exposure.leaseBrowser(call, 'webdriver', { target: targetOf(call.request.body) });
    let session: { sessionId?: string } | undefined;
    try {
      const response = await this.exposure.command(call, lease, 'session');
      session = (response.body as { value?: typeof session }).value;
      if (session?.sessionId) session.sessionId = `${lease.id}.${session.sessionId}`;
      return response;
    } finally {
      if (!session?.sessionId || call.signal.aborted)
        await this.ledger.stop(lease.id, { code: 'launch_failed', reason: 'No session was made' });
    }
  }
}
