import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Repeating } from '../background';
import { Database } from '../database/database';
import { Ledger } from '../leases/ledger';
import { Settings } from '../settings';
import { Workers } from '../workers/workers';
import { canServe } from './explain';
import { QueueView } from './queue-view';
import { Scheduler } from './scheduler';

const EVERY_MS = 500;
const UNCLAIMED_S = 15;
/** How long a demand waits for devices that are all out of use. */
const OFFLINE_PATIENCE_MS = 60_000;
/** After the farm was away, callers get this long to come back before they count as gone. */
const GRACE_MS = 5_000;

/** Acts on all that happens by time passing. Every coordinator sweeps, and each action is safe to do twice. */
@Injectable()
export class Sweeper implements BeforeApplicationShutdown {
  private rounds?: Repeating;
  private offlineSince = new Map<string, number>();
  private troubleAt = -Infinity;

  constructor(
    private readonly db: Database,
    private readonly ledger: Ledger,
    private readonly workers: Workers,
    private readonly queue: QueueView,
    private readonly scheduler: Scheduler,
    private readonly settings: Settings,
  ) {}

  async start(): Promise<void> {
    if (this.settings.local) await this.endLeftovers();
    else this.troubleAt = performance.now();
    this.rounds = new Repeating('Sweeping', EVERY_MS, () =>
      this.sweep().catch((error: unknown) => {
        this.troubleAt = performance.now();
        throw error;
      }),
    );
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.rounds?.stop();
  }

  private async sweep(): Promise<void> {
    await this.workers.expire();
    const lost = await this.db.sql<{ leases: string[]; workerId: string }>`
      SELECT array_agg(h."leaseId") AS leases, h."workerId" FROM "Hold" h JOIN "Worker" w ON w.id = h."workerId"
      WHERE w."expiresAt" IS NULL OR (h."claimedAt" IS NULL AND h."grantedAt" < now() - make_interval(secs => ${UNCLAIMED_S}))
      GROUP BY 2`;
    for (const { leases, workerId } of lost) await this.ledger.lose(leases, workerId);
    if (performance.now() - this.troubleAt > GRACE_MS) await this.endUnattended();
    await this.reviewQueues();
  }

  private async endUnattended(): Promise<void> {
    const { sql } = this.db;
    for (const { id } of await sql<{ id: string }>`SELECT id FROM "Lease" WHERE "expiresAt" < now()`)
      await this.ledger.stop(id, { reason: 'The lease expired: it was neither used nor renewed in time' });
    // A cancelled job is here too, in case a retry was queued just as it was cancelled.
    const jobs = await sql<{ id: string }>`
      SELECT id FROM "Job" WHERE "endedAt" IS NULL AND ("cancelReason" IS NOT NULL OR "abandonAt" < now())`;
    for (const { id } of jobs) await this.ledger.cancelJob(id, 'Whoever submitted the job has gone');
  }

  private async reviewQueues(): Promise<void> {
    // A queue that moves has devices. Leaving it out spares a busy farm the reading of them all, which delays grants.
    const { served } = this.scheduler;
    const queues = await this.queue.survey(({ queue }) => !served.has(queue));
    served.clear();
    const now = performance.now();
    const offline = queues.filter(({ waiting }) => waiting.why === 'offline').map(({ head }) => head.queue);
    this.offlineSince = new Map(offline.map((queue) => [queue, this.offlineSince.get(queue) ?? now]));
    this.scheduler.hopeless = new Set(offline);

    for (const { head, waiting, devices } of queues) {
      if (waiting.why === 'no_match' || now - (this.offlineSince.get(head.queue) ?? now) > OFFLINE_PATIENCE_MS) {
        await this.ledger.refuseQueue(head.queue, waiting.detail);
      } else if (
        head.avoid.length > 0 &&
        !canServe(
          head,
          devices.filter(({ outOfUse }) => outOfUse === null),
        )
      ) {
        // There is no other device to try the case on.
        await this.db.sql`UPDATE "Lease" SET avoid = '{}' WHERE state = 'waiting' AND queue = ${head.queue}`;
      }
    }
    if (queues.length > 0) this.scheduler.wake();
  }

  /** A local farm's worker and callers ended with its last supervisor. */
  private async endLeftovers(): Promise<void> {
    const { sql } = this.db;
    const reason = 'The local farm was stopped';
    for (const { id } of await sql<{
      id: string;
    }>`SELECT id FROM "Job" WHERE "endedAt" IS NULL AND "abandonAt" IS NOT NULL`)
      await this.ledger.cancelJob(id, reason);
    for (const { id } of await sql<{ id: string }>`SELECT id FROM "Lease" WHERE "jobId" IS NULL AND state = 'waiting'`)
      await this.ledger.stop(id, { code: 'cancelled', reason });
  }
}
