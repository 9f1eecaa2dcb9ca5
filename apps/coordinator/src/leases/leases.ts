import { Injectable } from '@nestjs/common';
import {
  DEFAULTS,
  exposedBy,
  InvalidInput,
  LIMITS,
  runsCode,
  toMs,
  unsetNameComplaints,
  type Lease,
  type LeaseRequest,
  type Protocol,
} from '@paddock/contracts';
import { hasRole, type Caller } from '../access/callers';
import { Vault } from '../access/vault';
import { Database } from '../database/database';
import { newId, shown } from '../database/rows';
import { notFound, Refusal } from '../http/refusal';
import { Bus } from '../messaging/bus';
import { needsOf } from '../scheduler/needs';
import { QueueView } from '../scheduler/queue-view';
import { Scheduler } from '../scheduler/scheduler';
import { leaseEnded, type Fence } from '../workers/links';
import { Admission, assertSameRequest, hashOfRequest, mayNotRunCode, queueOf, rankOf } from './admission';
import { isOver, isPending, type LeaseRow } from './lease-row';
import { Ledger, type Ending } from './ledger';
import { ProjectFiles } from '../evidence/project-files';

/** A request that is not yet served holds no device, so it may go unattended for at least this long. */
const WAITING_TTL_MS = 60_000;
const RELEASE_PATIENCE_MS = 60_000;

type Waiter = { waitMs: number; signal: AbortSignal };

export function ttlOf(ttl: string = DEFAULTS.leaseTtl): number {
  if (toMs(ttl) > LIMITS.ttlMs || toMs(ttl) < 100) throw new InvalidInput('ttl: expected 100ms to 24h');
  return toMs(ttl);
}

@Injectable()
export class Leases {
  constructor(
    private readonly db: Database,
    private readonly bus: Bus,
    private readonly vault: Vault,
    private readonly files: ProjectFiles,
    private readonly admission: Admission,
    private readonly scheduler: Scheduler,
    private readonly queue: QueueView,
    private readonly ledger: Ledger,
  ) {}

  /** Queues a request and waits for it. If the caller hangs up meanwhile, nobody knows the id, so it is withdrawn. */
  async acquire(caller: Caller, asked: LeaseRequest, waiter: Waiter, repeatKey?: string): Promise<LeaseRow> {
    const { secrets, ...request } = asked;
    const complaints = unsetNameComplaints(request, Object.keys({ ...request.env, ...secrets }));
    await this.files.assertRoom(caller);
    await this.admission.check(caller, [{ work: request, at: [], complaints }]);
    // A browser's own protocols reach its host. A phone's does not.
    const controlsHost = exposedBy(request).some((protocol) => protocol !== 'adb');
    if (controlsHost && !caller.runCode) throw mayNotRunCode();
    if (request.expose && request.targets) throw new InvalidInput('expose: needs a single "target"');

    const id = newId('lease', repeatKey);
    const hash = repeatKey && hashOfRequest(asked);
    const priority = rankOf(request.priority);
    const needs = needsOf(request, request.env ?? {}, controlsHost || runsCode(request));
    const ttlMs = ttlOf(request.ttl);
    const [created] = await this.db.sql`
      INSERT INTO "Lease" (id, "projectId", "tokenId", holder, name, queue, priority, needs, "mayRunCode", trace, "requestHash", request, secrets, "ttlMs", "expiresAt")
      VALUES (${id}, ${caller.projectId}, ${caller.id}, ${caller.name}, ${request.name}, ${queueOf(caller, priority, needs)}, ${priority},
        ${JSON.stringify(needs)}, ${caller.runCode}, ${caller.trace}, ${hash}, ${JSON.stringify(request)}, ${this.vault.sealSecrets(secrets)}, ${ttlMs},
        now() + ${Math.max(ttlMs, WAITING_TTL_MS)}::float8 * interval '1 ms')
      ON CONFLICT (id) DO NOTHING RETURNING id`;
    if (created) this.scheduler.wake();
    else assertSameRequest((await this.find(caller, id)).requestHash, hash!);

    const lease = await this.wait(caller, id, waiter);
    if (waiter.signal.aborted && !repeatKey)
      await this.ledger.stop(id, { code: 'cancelled', reason: 'The caller gave up waiting' });
    return lease;
  }

  async find(caller: Pick<Caller, 'projectId'>, id: string): Promise<LeaseRow> {
    const [lease] = await this.db
      .sql<LeaseRow>`SELECT * FROM "Lease" WHERE id = ${id} AND "projectId" = ${caller.projectId}`;
    if (!lease) throw notFound('lease');
    return lease;
  }

  /** Until a lease has stopped waiting. The holder's asking keeps its request alive. */
  wait(caller: Caller, id: string, waiter: Waiter): Promise<LeaseRow> {
    const read = async (): Promise<LeaseRow> => {
      const lease = await this.find(caller, id);
      const isAgeing = lease.expiresAt && lease.expiresAt.getTime() - Date.now() < WAITING_TTL_MS - 2_000;
      if (isPending(lease) && isAgeing && lease.tokenId === caller.id) await this.renew(id);
      return lease;
    };
    return this.bus.until(`lease:${id}`, read, (lease) => !isPending(lease), waiter);
  }

  /** An active lease and its hold on a target: by default the leading one. Without `caller`, of any project. */
  async active(
    caller: Pick<Caller, 'projectId'> | undefined,
    id: string,
    target?: string,
  ): Promise<LeaseRow & Fence & { target: string }> {
    const [lease] = await this.db.sql<LeaseRow & Fence & { target: string }>`
      SELECT l.*, h."leaseId", h."workerId", h.epoch, h.target FROM "Lease" l
        LEFT JOIN "Hold" h ON h."leaseId" = l.id AND coalesce(h.target = ${target}, h.leads)
      WHERE l.id = ${id} AND l."projectId" = coalesce(${caller?.projectId}, l."projectId")`;
    if (!lease) throw notFound('lease');
    if (isOver(lease)) throw leaseEnded(lease.stopReason ?? undefined);
    if (isPending(lease))
      throw new Refusal(409, 'not_active', 'The lease is still waiting', `Wait for it: GET /v1/leases/${id}?wait=1m`);
    if (!lease.workerId) throw notFound('target');
    return lease;
  }

  /** A renewal that a crash loses only ends the lease a little early, so it does not wait for the disk. */
  async renew(id: string, ttlMs?: number): Promise<void> {
    await this.db.sql`
      UPDATE "Lease" SET "ttlMs" = coalesce(${ttlMs}, "ttlMs"), "expiresAt" = now() + interval '1 ms' *
        greatest(coalesce(${ttlMs}, "ttlMs"), CASE WHEN state = 'active' THEN 0 ELSE ${WAITING_TTL_MS} END)
      WHERE id = ${id} AND "expiresAt" IS NOT NULL AND set_config('synchronous_commit', 'off', true) = 'off'`;
  }

  /** Renews a lease now and while it is in use: until `signal` aborts. */
  keepAlive({ id, ttlMs }: LeaseRow, signal: AbortSignal): void {
    if (ttlMs === null || signal.aborted) return;
    const renew = (): void => void this.renew(id).catch(() => {});
    const started = performance.now();
    const timer = setInterval(renew, ttlMs / 4);
    renew();
    signal.addEventListener('abort', () => {
      clearInterval(timer);
      if (performance.now() - started > ttlMs / 100) renew();
    });
  }

  /** Calls `end` once the lease is over, unless `signal` aborts first. */
  whenOver(lease: LeaseRow, signal: AbortSignal, end: () => void): void {
    const read = (): Promise<LeaseRow> => this.find(lease, lease.id).catch(() => lease);
    void this.bus
      .until(`lease:${lease.id}`, read, isOver, { waitMs: Infinity, signal })
      .then(() => signal.aborted || end());
  }

  /** Resolves once the worker has reported, so that the lease has its verdict. */
  async release(lease: LeaseRow, ending: Ending, signal: AbortSignal): Promise<LeaseRow> {
    await this.ledger.stop(lease.id, ending);
    const waiter = { waitMs: RELEASE_PATIENCE_MS, signal };
    return this.bus.until(
      `lease:${lease.id}`,
      () => this.find(lease, lease.id),
      ({ state }) => state === 'ended',
      waiter,
    );
  }

  async releaseHeldBy(tokens: string[]): Promise<void> {
    const held = await this.db.sql<{ id: string }>`
      SELECT id FROM "Lease" WHERE "jobId" IS NULL AND state <> 'ended' AND "tokenId" = ANY(${tokens})`;
    for (const { id } of held)
      await this.ledger.stop(id, { code: 'cancelled', reason: "Its holder's token was revoked" });
  }

  /** The secret in the URLs of a lease's endpoints. */
  keyOf(id: string): string {
    return this.vault.sign(`exposed:${id}`);
  }

  async view(lease: LeaseRow, { caller, farmUrl }: { caller: Caller; farmUrl: string }): Promise<Lease> {
    const { id, name, jobId, holder, verdict, code, createdAt, expiresAt } = lease;
    const state = isOver(lease) ? 'ended' : isPending(lease) ? 'waiting' : 'active';
    const yours = !jobId && lease.tokenId === caller.id;
    const exposed = Object.entries(lease.endpoints ?? {}) as [Protocol, string][];
    const base = `${farmUrl}/v1/exposed/${id}/${this.keyOf(id)}`;
    const urlOf = (protocol: Protocol, own: string): string =>
      protocol === 'adb'
        ? own
        : protocol === 'webdriver'
          ? `${base}/webdriver`
          : `${base.replace(/^http/, 'ws')}/socket/${protocol}`;
    const showsEndpoints = state === 'active' && exposed.length > 0 && yours && hasRole(caller, 'run');
    return {
      ...shown({
        id,
        name,
        job: jobId,
        holder,
        verdict,
        code,
        createdAt,
        expiresAt,
        reason: lease.stopReason ?? lease.reason,
      }),
      state,
      yours,
      targets: lease.needs.map(({ target, platform }, index) => ({
        name: target,
        platform,
        device: lease.devices[index],
      })),
      waiting:
        lease.state === 'waiting'
          ? await this.queue.waitingOf(lease)
          : state === 'waiting'
            ? { why: 'starting', detail: 'The target is being opened' }
            : undefined,
      endpoints: showsEndpoints
        ? Object.fromEntries(exposed.map(([protocol, own]) => [protocol, urlOf(protocol, own)]))
        : undefined,
    };
  }
}
