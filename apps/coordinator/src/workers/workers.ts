import { Injectable } from '@nestjs/common';
import { WORKER_EXPIRY_MS, WORKER_PROTOCOL, type BodyOf, type ResponseOf } from '@paddock/contracts';
import { packageVersion, sha256 } from '@paddock/system';
import { tokenFrom, type Caller } from '../access/callers';
import { Database } from '../database/database';
import { newId, storable } from '../database/rows';
import { forbidden, Refusal } from '../http/refusal';
import { stopOf, type HoldRow, type LeaseRow } from '../leases/lease-row';
import { Ledger } from '../leases/ledger';
import { Bus } from '../messaging/bus';
import { Scheduler } from '../scheduler/scheduler';
import { serviceAddresses, Settings } from '../settings';
import { leaseEnded } from './links';
import { WorkerQueues } from './queues';

type Heartbeat = BodyOf<'POST /v1/worker/heartbeat'>;

const WORKER_OFFLINE = 'its worker is offline';
const RESEND_AFTER_MS = 1_000;

/** The life of a worker: it joins, stays alive by heartbeats, and leaves or is lost. */
@Injectable()
export class Workers {
  constructor(
    private readonly db: Database,
    private readonly bus: Bus,
    private readonly ledger: Ledger,
    private readonly queues: WorkerQueues,
    private readonly scheduler: Scheduler,
    private readonly settings: Settings,
  ) {}

  /** A worker joins with nothing running, so whatever it held before is lost. */
  async join(caller: Caller, offer: BodyOf<'POST /v1/worker/join'>): Promise<ResponseOf<'POST /v1/worker/join'>> {
    if (offer.protocol !== WORKER_PROTOCOL) {
      const detail = `The worker (Paddock ${offer.version}) speaks protocol ${offer.protocol}, and this coordinator (${packageVersion()}) ${WORKER_PROTOCOL}`;
      throw new Refusal(409, 'protocol_mismatch', detail, 'Upgrade the older one.');
    }
    const token = tokenFrom();
    const [worker] = await this.db.sql<{ id: string }>`
      INSERT INTO "Worker" AS w (id, "projectId", name, "identityHash", "tokenHash", version, "runsCode")
      VALUES (${newId('worker')}, ${caller.projectId}, ${offer.name}, ${sha256(offer.identity)}, ${sha256(token)}, ${offer.version}, ${offer.runsCode})
      ON CONFLICT ("projectId", "identityHash") DO UPDATE SET name = EXCLUDED.name, "tokenHash" = EXCLUDED."tokenHash",
        version = EXCLUDED.version, "runsCode" = EXCLUDED."runsCode" WHERE w."revokedAt" IS NULL
      RETURNING id`;
    if (!worker) throw forbidden('This worker was revoked', 'Remove its state folder to join as a new one.');
    const { id } = worker;
    this.bus.signal('access');
    await this.leave(id);
    await this.db
      .sql`UPDATE "Worker" SET "expiresAt" = now() + ${WORKER_EXPIRY_MS}::float8 * interval '1 ms' WHERE id = ${id}`;
    return { id, token, redis: await this.queues.admit(id), farmAddresses: serviceAddresses(this.settings) };
  }

  async heartbeat({ id }: Caller, beat: Heartbeat): Promise<ResponseOf<'POST /v1/worker/heartbeat'>> {
    const { sql } = this.db;
    const [alive] = await sql`
      UPDATE "Worker" SET "seenAt" = now(), "expiresAt" = now() + ${WORKER_EXPIRY_MS}::float8 * interval '1 ms'
      WHERE id = ${id} AND "expiresAt" IS NOT NULL RETURNING id`;
    if (!alive)
      throw new Refusal(409, 'worker_lost', 'This worker was declared lost', 'Stop all work, then join again.');
    if (beat.state === 'leaving') await this.leave(id);
    else if (beat.state === 'draining') await this.takeOutOfUse(id, 'its worker is shutting down');
    else if (beat.devices) await this.offer(id, beat.devices);
    if (beat.queueIsDown) await this.queues.admit(id);

    const holds = await sql<HoldRow & Pick<LeaseRow, 'state' | 'stopCode' | 'stopReason'> & { ageMs: number }>`
      SELECT h.*, l.state, l."stopCode", l."stopReason",
        extract(epoch FROM now() - coalesce(h."claimedAt", h."grantedAt"))::float8 * 1000 AS "ageMs"
      FROM "Hold" h JOIN "Lease" l ON l.id = h."leaseId" WHERE h."workerId" = ${id} ORDER BY h.leads`;
    const granted = new Map(holds.map((hold) => [hold.leaseId, hold]));
    const holding = new Set(beat.holding);
    // A claim whose answer never arrived.
    for (const { leaseId, claimedAt, ageMs } of granted.values())
      if (claimedAt && ageMs > WORKER_EXPIRY_MS && !holding.has(leaseId)) await this.ledger.lose([leaseId], id);
    return {
      grants: [...granted.values()]
        .filter((hold) => !hold.claimedAt && hold.ageMs > RESEND_AFTER_MS)
        .map(({ leaseId }) => leaseId),
      stop: beat.holding.flatMap((lease) => {
        const hold = granted.get(lease);
        if (!hold)
          return [{ lease, stop: { code: 'worker_lost' as const, reason: 'The lease was taken from this worker' } }];
        return hold.state === 'ended' || (hold.state === 'stopping' && hold.leads)
          ? [{ lease, stop: stopOf(hold) }]
          : [];
      }),
    };
  }

  /** Proves that the calling worker holds a lease. */
  async holdOf(worker: Caller, leaseId: string): Promise<HoldRow & { projectId: string; jobId: string | null }> {
    const [hold] = await this.db.sql<HoldRow & { projectId: string; jobId: string | null }>`
      SELECT * FROM "Hold" WHERE "leaseId" = ${leaseId} AND "workerId" = ${worker.id} AND "claimedAt" IS NOT NULL LIMIT 1`;
    if (!hold) throw leaseEnded('This worker does not hold that lease');
    return hold;
  }

  /** Declares silent workers lost. The sweeper then takes their leases from them. */
  async expire(): Promise<void> {
    await this.db.sql`
      WITH lost AS (UPDATE "Worker" SET "expiresAt" = NULL WHERE "expiresAt" < now() RETURNING id)
      UPDATE "Device" SET unavailable = ${WORKER_OFFLINE} WHERE "workerId" IN (SELECT id FROM lost)`;
  }

  /** Its leases stay its own until its time is up, by when it has stopped. */
  async revoke(id: string): Promise<void> {
    await this.db.sql`UPDATE "Worker" SET "revokedAt" = now() WHERE id = ${id}`;
    await this.takeOutOfUse(id, 'its worker was revoked');
    this.bus.signal('access');
    await this.queues.dismiss(id);
  }

  private async leave(id: string): Promise<void> {
    await this.db.sql`UPDATE "Worker" SET "expiresAt" = NULL WHERE id = ${id}`;
    await this.takeOutOfUse(id, WORKER_OFFLINE);
    const holds = await this.db.sql<HoldRow>`SELECT "leaseId" FROM "Hold" WHERE "workerId" = ${id}`;
    await this.ledger.lose(
      holds.map(({ leaseId }) => leaseId),
      id,
    );
  }

  private async takeOutOfUse(workerId: string, reason: string): Promise<void> {
    await this.db.sql`UPDATE "Device" SET unavailable = ${reason} WHERE "workerId" = ${workerId}`;
  }

  /**
   * A device that has just gone stays known, as offline. One that its worker no longer offers after joining again is
   * forgotten. Joining again also lifts a quarantine, since the worker has cleaned the device anew.
   */
  private async offer(workerId: string, devices: NonNullable<Heartbeat['devices']>): Promise<void> {
    const rows = devices.map((device) => ({
      ...device,
      id: newId('device', `${workerId} ${device.key}`),
      quarantine: storable(device.quarantine),
      unavailable: storable(device.unavailable),
    }));
    const keys = devices.map(({ key }) => key);
    await this.db.transaction(async ({ sql }) => {
      await sql`
        WITH forgotten AS (
          DELETE FROM "Device" WHERE "workerId" = ${workerId} AND key <> ALL(${keys}) AND unavailable = ${WORKER_OFFLINE} AND NOT leased),
        gone AS (
          UPDATE "Device" SET unavailable = 'it is not connected'
          WHERE "workerId" = ${workerId} AND key <> ALL(${keys}) AND unavailable IS DISTINCT FROM ${WORKER_OFFLINE})
        INSERT INTO "Device" AS d (id, "workerId", key, name, platform, pool, os, version, labels, quarantine, unavailable)
        SELECT o.id, w.id, o.key, w.name || '/' || o.key, o.platform, coalesce(o.pool, 'default'), o.os, o.version,
          coalesce(o.labels, '{}'), o.quarantine, o.unavailable
        FROM "Worker" w, json_to_recordset(${JSON.stringify(rows)})
          o(id text, key text, platform text, pool text, os text, version text, labels jsonb, quarantine text, unavailable text)
        WHERE w.id = ${workerId}
        ON CONFLICT (id) DO UPDATE SET name = EXCLUDED.name, platform = EXCLUDED.platform, pool = EXCLUDED.pool, os = EXCLUDED.os,
          version = EXCLUDED.version, labels = EXCLUDED.labels, unavailable = EXCLUDED.unavailable,
          quarantine = coalesce(EXCLUDED.quarantine, CASE WHEN d.unavailable IS DISTINCT FROM ${WORKER_OFFLINE} THEN d.quarantine END)`;
    });
    this.scheduler.wake();
  }
}
