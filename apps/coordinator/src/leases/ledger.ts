import { Injectable } from '@nestjs/common';
import { CODES, type Attempt, type Code, type Release, type Stop } from '@paddock/contracts';
import { Database, type Sql, type Transaction } from '../database/database';
import { storable } from '../database/rows';
import { Verdicts } from '../jobs/verdicts';
import { Bus } from '../messaging/bus';
import { Scheduler } from '../scheduler/scheduler';
import { WorkerLinks } from '../workers/links';
import { isOver, type HoldRow, type LeaseRow, type Locked, type Result } from './lease-row';
import { metrics } from '../telemetry/metrics';
import { traceAttempt } from '../telemetry/tracing';

/** Without a code, the lease keeps the verdict that its steps have earned. */
export interface Ending {
  code?: Code;
  reason?: string;
}

const STOPPED_AT_ONCE = 500;

type Freed = HoldRow & { quarantine?: string; passed?: boolean };

interface Departure {
  left: Freed[];
  reported?: Attempt;
}

const leadOf = (holds: HoldRow[]): HoldRow => holds.find(({ leads }) => leads)!;
const isBegun = ({ holds }: Locked): boolean => holds.some(({ leads, claimedAt }) => leads && claimedAt);

/**
 * Every way in which a lease ends. Each is one transaction that first locks the lease, so that of a result, a
 * cancellation and a lost worker exactly one decides. Locks are taken in the order lease, devices, case, job.
 */
@Injectable()
export class Ledger {
  constructor(
    private readonly db: Database,
    private readonly bus: Bus,
    private readonly verdicts: Verdicts,
    private readonly scheduler: Scheduler,
    private readonly links: WorkerLinks,
  ) {}

  /** A worker gives clean devices back. A repeat, or an old epoch, finds no hold and changes nothing. */
  async release(workerId: string, releases: Release[]): Promise<void> {
    const byLease = new Map(releases.map((release) => [release.lease, release]));
    await this.depart([...byLease.keys()], async (_, { lease, holds }) => {
      const { holds: given, attempt } = byLease.get(lease.id)!;
      const left = holds.flatMap((hold) => {
        const match = given.find(({ target, epoch }) => target === hold.target && epoch === hold.epoch);
        return match && hold.workerId === workerId ? { ...hold, quarantine: storable(match.quarantine) } : [];
      });
      return { left, reported: attempt };
    });
  }

  /** A worker will never give its devices back. It has stopped by now, on its own clock. */
  async lose(ids: string[], workerId: string): Promise<void> {
    await this.depart(ids, async (transaction, { lease, holds }) => {
      const left = holds.filter((hold) => hold.workerId === workerId);
      if (left.length === 0 || lease.state !== 'granted' || holds.some(({ claimedAt }) => claimedAt)) return { left };
      await this.drop(transaction, holds);
      await transaction.sql`UPDATE "Lease" SET state = 'waiting', devices = '{}' WHERE id = ${lease.id}`;
      return { left: [] };
    });
  }

  /** Ends a lease at once if no worker has begun it, and otherwise asks its worker to. */
  stop(id: string, ending: Ending): Promise<void> {
    return this.stopTogether([id], ending);
  }

  async cancelJob(jobId: string, why: string): Promise<void> {
    const [job] = await this.db.sql<{ reason: string }>`
      UPDATE "Job" SET "cancelReason" = coalesce("cancelReason", ${why})
      WHERE id = ${jobId} AND "endedAt" IS NULL RETURNING "cancelReason" AS reason`;
    if (!job) return;
    const stop: Stop = { code: 'cancelled', reason: job.reason };
    await this.endWaiting(
      (sql) => sql`SELECT id FROM "Lease" WHERE "jobId" = ${jobId} AND state = 'waiting' ORDER BY seq FOR UPDATE`,
      stop,
    );
    const running = await this.db.sql<{ id: string }>`
      SELECT l.id FROM "Hold" h JOIN "Lease" l ON l.id = h."leaseId" WHERE h."jobId" = ${jobId} AND h.leads AND l.state = 'granted'`;
    const ids = running.map(({ id }) => id);
    while (ids.length > 0) await this.stopTogether(ids.splice(0, STOPPED_AT_ONCE), stop);
  }

  /** Ends all that waits in a queue which no device will serve. */
  refuseQueue(queue: string, reason: string): Promise<void> {
    return this.endWaiting(
      (sql) => sql`SELECT id FROM "Lease" WHERE queue = ${queue} AND state = 'waiting' ORDER BY seq FOR UPDATE`,
      { code: 'no_device', reason },
    );
  }

  private async stopTogether(ids: string[], ending: Ending): Promise<void> {
    const { code = 'cancelled', reason = 'It was released before it started' } = ending;
    await this.db.transaction(async (transaction) => {
      const live = (await this.lock(transaction, ids)).filter(({ lease }) => !isOver(lease));
      await this.askToStop(transaction, live.filter(isBegun), ending);
      const unbegun = live.filter((each) => !isBegun(each));
      if (unbegun.length === 0) return;
      const [leases, holds] = [unbegun.map(({ lease }) => lease), unbegun.flatMap(({ holds }) => holds)];
      await this.dismiss(transaction, holds);
      await this.endUnstarted(transaction, leases, { code, reason });
      transaction.afterCommit(() => this.scheduler.wake());
    });
  }

  /** Each caller brings a whole statement, so that each is prepared with the index that suits it. */
  private endWaiting(lockWaiting: (sql: Sql) => Promise<{ id: string }[]>, stop: Stop): Promise<void> {
    return this.db.transaction(async (transaction) =>
      this.endUnstarted(transaction, await lockWaiting(transaction.sql), stop),
    );
  }

  /** The holds are read by a later statement, so that they are those of after the wait for the lock. */
  private async lock({ sql }: Transaction, ids: string[]): Promise<Locked[]> {
    const leases = await sql<LeaseRow>`SELECT * FROM "Lease" WHERE id = ANY(${ids}) ORDER BY id FOR UPDATE`;
    const holds = await sql<HoldRow>`SELECT * FROM "Hold" WHERE "leaseId" = ANY(${ids})`;
    return leases.map((lease) => ({ lease, holds: holds.filter(({ leaseId }) => leaseId === lease.id) }));
  }

  /** Takes from each lease the holds that `whoLeaves` picks, and ends those leases that cannot go on. */
  private async depart(
    ids: string[],
    whoLeaves: (transaction: Transaction, locked: Locked) => Promise<Departure>,
  ): Promise<void> {
    if (ids.length === 0) return;
    const cancellations = await this.db.transaction(async (transaction) => {
      const freed: Freed[] = [];
      const results: Result[] = [];
      for (const locked of await this.lock(transaction, ids)) {
        const departure = await whoLeaves(transaction, locked);
        freed.push(...departure.left.map((hold) => ({ ...hold, passed: departure.reported?.verdict === 'passed' })));
        const attempt = await this.afterLeaving(transaction, locked, departure);
        if (attempt) results.push({ ...locked, attempt });
      }
      await this.drop(transaction, freed);
      await this.end(transaction, results);
      return this.verdicts.afterAttempts(
        transaction,
        results.filter(({ lease }) => lease.jobId),
      );
    });
    for (const [job, reason] of cancellations) await this.cancelJob(job, reason);
    this.scheduler.wake();
  }

  /**
   * When the leading worker leaves, the lease ends, and this resolves to its attempt. When another leaves first, the
   * leading one must stop.
   */
  private async afterLeaving(
    transaction: Transaction,
    { lease, holds }: Locked,
    { left, reported }: Departure,
  ): Promise<Attempt | undefined> {
    if (lease.state === 'ended' || left.length === 0) return undefined;
    const names = left.map(({ target }) => lease.devices[lease.needs.findIndex((need) => need.target === target)]);
    const loss: Stop = { code: 'worker_lost', reason: `The worker of ${names.join(' and ')} was lost` };
    const lead = leadOf(holds);
    const others = holds.filter((hold) => !left.some(({ target }) => target === hold.target));
    if (others.includes(lead) && lead.claimedAt) {
      if (lease.state !== 'stopping') await this.askToStop(transaction, [{ lease, holds }], loss);
      return undefined;
    }

    await this.dismiss(transaction, others);
    return {
      // A worker that had the steps may have done any of them.
      ...(reported ?? { verdict: 'blocked', ...loss, acted: !!lead.claimedAt, steps: [], evidence: [] }),
      device: lease.devices.join(', '),
      lease: lease.id,
    };
  }

  private async end({ sql, afterCommit }: Transaction, results: Result[]): Promise<void> {
    if (results.length === 0) return;
    const rows = results.map(({ lease: { id }, attempt }) => {
      const { verdict, code, reason } = attempt;
      return { id, verdict, code, reason: storable(reason), attempt: JSON.stringify(attempt) };
    });
    await sql`
      UPDATE "Lease" l SET state = 'ended', "endedAt" = now(), "expiresAt" = NULL, secrets = NULL,
        attempt = e.attempt, verdict = e.verdict, code = e.code, reason = e.reason
      FROM json_to_recordset(${JSON.stringify(rows)}) e(id text, attempt text, verdict text, code text, reason text)
      WHERE l.id = e.id AND l.id = ANY(${rows.map(({ id }) => id)})`;
    afterCommit(() => {
      for (const { lease, holds, attempt } of results) {
        this.bus.signal(`lease:${lease.id}`);
        metrics.attempts.inc({ verdict: attempt.verdict, code: attempt.code ?? '' });
        traceAttempt(lease, leadOf(holds), attempt);
      }
    });
  }

  private async askToStop(
    { sql, afterCommit }: Transaction,
    leases: Locked[],
    { code, reason }: Ending,
  ): Promise<void> {
    if (leases.length === 0) return;
    await sql`
      UPDATE "Lease" SET state = 'stopping', "expiresAt" = NULL, "stopCode" = ${code}, "stopReason" = ${reason}
      WHERE id = ANY(${leases.map(({ lease }) => lease.id)})`;
    afterCommit(() => {
      for (const { lease, holds } of leases) {
        this.bus.signal(`lease:${lease.id}`);
        this.links.tellToStop(leadOf(holds), code && { code, reason: reason! });
      }
    });
  }

  /** Of a lease that is ending: frees what no worker has claimed, and tells the workers of the rest. */
  private async dismiss(transaction: Transaction, holds: HoldRow[]): Promise<void> {
    await this.drop(
      transaction,
      holds.filter(({ claimedAt }) => !claimedAt),
    );
    transaction.afterCommit(() =>
      holds.filter(({ claimedAt }) => claimedAt).forEach((hold) => this.links.tellToStop(hold)),
    );
  }

  private async drop({ sql }: Transaction, holds: Freed[]): Promise<void> {
    if (holds.length === 0) return;
    const devices = holds.map(({ deviceId }) => deviceId);
    await sql`
      WITH dropped AS (DELETE FROM "Hold" WHERE "deviceId" = ANY(${devices}))
      UPDATE "Device" d SET leased = false, quarantine = coalesce(freed.quarantine, d.quarantine),
        strikes = CASE WHEN freed.passed THEN 0 ELSE strikes END
      FROM unnest(${devices}::text[], ${holds.map(({ quarantine }) => quarantine)}::text[], ${holds.map(({ passed }) => passed)}::bool[])
        freed(id, quarantine, passed)
      WHERE d.id = freed.id AND d.id = ANY(${devices})`;
  }

  private async endUnstarted(
    transaction: Transaction,
    leases: { id: string }[],
    { code, reason }: Stop,
  ): Promise<void> {
    if (leases.length === 0) return;
    const why = { verdict: CODES[code], code, reason };
    const groups = await transaction.sql<{ jobId: string | null; ids: string[]; positions: number[] }>`
      WITH ended AS (
        UPDATE "Lease" SET state = 'ended', "endedAt" = now(), "expiresAt" = NULL, secrets = NULL,
          verdict = ${why.verdict}, code = ${code}, reason = ${reason}
        WHERE id = ANY(${leases.map(({ id }) => id)}) RETURNING id, "jobId", position)
      SELECT "jobId", array_agg(id) AS ids, array_agg(position) AS positions FROM ended GROUP BY 1 ORDER BY 1`;
    for (const group of groups) {
      if (group.jobId) await this.verdicts.withoutAttempt(transaction, group.jobId, group.positions, why);
      else transaction.afterCommit(() => group.ids.forEach((id) => this.bus.signal(`lease:${id}`)));
    }
  }
}
