import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Database, LOCKS, type Transaction } from '../database/database';
import { log } from '../log';
import { Bus } from '../messaging/bus';
import { WorkerQueues } from '../workers/queues';
import { plan, type Plan } from './plan';
import { readFree, readHeads, readHeld, type FreeDevice } from './reads';
import { metrics } from '../telemetry/metrics';

const GRANTS_A_QUEUE = 200;

/** Grants free devices to waiting demands. Any coordinator may, one at a time. */
@Injectable()
export class Scheduler implements BeforeApplicationShutdown {
  /** Kept up to date by the sweeper. */
  hopeless: ReadonlySet<string> = new Set();
  /** The queues that were granted from since the sweeper last emptied this. */
  readonly served = new Set<string>();
  private passedOver = new Map<string, number>();
  private running?: Promise<void>;
  private isWanted = false;
  private isStopped = false;

  constructor(
    private readonly db: Database,
    private readonly queues: WorkerQueues,
    private readonly bus: Bus,
  ) {}

  /** Wakes that arrive during a pass share the next one, so a busy farm grants in batches. */
  wake(): void {
    this.isWanted = true;
    this.running ??= this.run().finally(() => (this.running = undefined));
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.isStopped = true;
    await this.running;
  }

  private async run(): Promise<void> {
    while (this.isWanted && !this.isStopped) {
      this.isWanted = false;
      await this.db
        .transaction((transaction) => this.pass(transaction), LOCKS.scheduling)
        .catch((error: Error) => log.warn(`Scheduling failed, and will be tried again: ${error.message}`));
    }
  }

  private async pass(transaction: Transaction): Promise<void> {
    const { sql } = transaction;
    const free = await readFree(sql);
    const demands = free.length > 0 ? await readHeads(sql, Math.min(free.length, GRANTS_A_QUEUE)) : [];
    if (demands.length === 0) return;
    const isContested = demands.some((each) => each.lock ?? each.quota ?? each.projectId !== demands[0]!.projectId);
    const held = isContested ? await readHeld(sql) : [];
    const { grants, passedOver } = plan({ demands, free, held, passedOver: this.passedOver, hopeless: this.hopeless });
    if (grants.length > 0) await this.grant(transaction, grants);
    this.passedOver = passedOver;
    if (grants.length >= GRANTS_A_QUEUE) this.isWanted = true;
  }

  /**
   * A demand that is being cancelled at this moment is skipped, with all its devices. The commit does not wait for the
   * disk: nothing acts on a grant until its claim, which does.
   */
  private async grant({ sql, afterCommit }: Transaction, grants: Plan<FreeDevice>['grants']): Promise<void> {
    const leases = grants.map(({ demand, devices }) => ({ id: demand.id, devices: devices.map(({ name }) => name) }));
    const pairs = grants.flatMap(({ demand, devices }) =>
      devices.map(({ id }, index) => ({
        lease: demand.id,
        target: demand.needs[index]!.target,
        leads: index === 0,
        device: id,
      })),
    );
    const holds = await sql<{ leaseId: string; workerId: string; jobId: string | null }>`
      WITH wanted AS (
        SELECT l.id, g.devices FROM json_to_recordset(${JSON.stringify(leases)}) g(id text, devices text[]),
          LATERAL (SELECT id, state FROM "Lease" WHERE id = g.id FOR UPDATE SKIP LOCKED) l
        WHERE l.state = 'waiting' AND set_config('synchronous_commit', 'off', true) = 'off'),
      granted AS (
        UPDATE "Lease" l SET state = 'granted', devices = wanted.devices FROM wanted WHERE l.id = wanted.id
        RETURNING l.id, l."projectId", l."jobId", l.lock),
      taken AS (
        UPDATE "Device" d SET leased = true, epoch = d.epoch + 1
        FROM json_to_recordset(${JSON.stringify(pairs)}) pair(lease text, target text, leads boolean, device text)
          JOIN granted ON granted.id = pair.lease
        WHERE d.id = pair.device
        RETURNING pair.lease, pair.target, pair.leads, d.id, d."workerId", granted."projectId", granted."jobId", granted.lock, d.epoch)
      INSERT INTO "Hold" ("leaseId", target, leads, "deviceId", "workerId", "projectId", "jobId", lock, epoch)
      SELECT * FROM taken RETURNING "leaseId", "workerId", "jobId"`;
    if (holds.length < pairs.length) setTimeout(() => this.wake(), 10).unref();
    afterCommit(() => {
      this.queues.send(holds);
      for (const { demand } of grants) {
        this.served.add(demand.queue);
        metrics.wait.observe(demand.waitedMs / 1_000);
      }
      for (const job of new Set(holds.map(({ jobId }) => jobId))) if (job) this.bus.signal(`job:${job}`);
    });
  }
}
