import { Injectable } from '@nestjs/common';
import { LIMITS, Protocol, validate, LeaseRequest, type HttpExchange } from '@paddock/contracts';
import { splice } from '@paddock/system/streams';
import { timingSafeEqual } from 'node:crypto';
import { notFound, Refusal } from '../http/refusal';
import type { Call } from '../http/route';
import { assertUpgrade, takeSocket } from '../http/sockets';
import { isPending } from '../leases/lease-row';
import { Leases } from '../leases/leases';
import { Ledger } from '../leases/ledger';
import { dialBack } from '../messaging/dial-back';
import { Relay } from '../messaging/relay';
import { WorkerLinks } from '../workers/links';

type Active = Awaited<ReturnType<Leases['active']>>;
type AnyCall = Pick<Call, 'caller' | 'request' | 'reply' | 'signal'>;

/** All of a handshake that a browser's server needs. The farm's token is not among them. */
const HANDSHAKE_HEADERS = /^(sec-websocket-(key|version|extensions)|user-agent|x-playwright-.*)$/;

/** Opens leases to other tools, which speak their own protocols to the browser on the worker. */
@Injectable()
export class Exposure {
  constructor(
    private readonly leases: Leases,
    private readonly ledger: Ledger,
    private readonly links: WorkerLinks,
    private readonly relay: Relay,
  ) {}

  /** The lease that an endpoint's URL opens. */
  unlock({ id, key }: { id: string; key: string }): Promise<Active> {
    const [given, right] = [Buffer.from(key), Buffer.from(this.leases.keyOf(id))];
    if (given.length !== right.length || !timingSafeEqual(given, right)) throw notFound('endpoint');
    return this.leases.active(undefined, id);
  }

  /** Leases a browser for a tool that knows nothing of leases, and waits for it. */
  async leaseBrowser({ caller, signal }: AnyCall, protocol: Protocol, request: { target: object }): Promise<Active> {
    const asked = validate(LeaseRequest, {
      name: `A ${protocol} session`,
      ...request,
      target: { ...request.target, platform: 'web' },
      expose: protocol,
    });
    const lease = await this.leases.acquire(caller, asked, { waitMs: LIMITS.waitMs, signal });
    if (lease.state === 'active') return this.leases.active(caller, lease.id);
    if (isPending(lease))
      await this.ledger.stop(lease.id, { code: 'no_device', reason: 'No browser came free in time' });
    throw new Refusal(
      503,
      lease.code ?? 'no_device',
      lease.reason ?? 'No browser came free in time',
      'GET /v1/devices lists the browsers.',
    );
  }

  /** Passes a WebSocket through as raw bytes, so that the handshake, and any refusal, is the browser server's own. */
  async connect(call: AnyCall, lease: Active, name: string): Promise<void> {
    const protocol = this.exposed(lease, name);
    assertUpgrade(call);
    const headers = Object.fromEntries(
      Object.entries(call.request.headers).filter(([header]) => HANDSHAKE_HEADERS.test(header)),
    );
    const request = { kind: 'endpoint', protocol, headers };
    const stream = await dialBack(this.relay, (id) =>
      this.links.callHold(lease, 'dial', { ...request, stream: id } as never),
    );
    const socket = takeSocket(call);
    splice(socket, stream);
    this.leases.keepAlive(lease, call.signal);
    this.leases.whenOver(lease, call.signal, () => socket.destroy());
  }

  command(call: AnyCall, lease: Active, path: string, body = call.request.body): Promise<HttpExchange['response']> {
    this.exposed(lease, 'webdriver');
    this.leases.keepAlive(lease, call.signal);
    return this.links.callHold(lease, 'webdriver', { method: call.request.method, path, body });
  }

  private exposed({ endpoints }: Active, name: string): Protocol {
    const protocol = Protocol.safeParse(name).data;
    if (!protocol || protocol === 'adb' || !endpoints?.[protocol]) throw notFound('endpoint');
    return protocol;
  }
}
