import { Injectable } from '@nestjs/common';
import { hasRunner, isGated, mayRepeat, OUTCOMES_KEPT, VERDICTS, type Case, type Conclusion } from '@paddock/contracts';
import type { Transaction } from '../database/database';
import { keyOf, newId, storable } from '../database/rows';
import type { LeaseRow, Result } from '../leases/lease-row';
import { Bus } from '../messaging/bus';
import { openReviews } from '../reviews/open-reviews';
import { adoptTests, hasTests } from '../runners/adopt-tests';
import { decide, finalOf, type Final, type Standing } from './decide';
import type { JobOptions } from './submissions';
import { letterOf } from '../history/outcomes';

/** A device is quarantined once it has failed this many cases in a row that another device then passed. */
const STRIKES = 5;

type Ending = Final & { position: number; ms?: number; wasTried?: boolean };

/** Turns the end of an attempt into a case's verdict or its next attempt, in the transaction that ends its lease. */
@Injectable()
export class Verdicts {
  constructor(private readonly bus: Bus) {}

  /** Resolves to the jobs whose rest should now be cancelled, each with the reason. */
  async afterAttempts(transaction: Transaction, results: Result[]): Promise<Map<string, string>> {
    const cancellations = new Map<string, string>();
    for (const jobId of [...new Set(results.map(({ lease }) => lease.jobId!))].sort()) {
      const endings: Ending[][] = [];
      for (const result of results.filter(({ lease }) => lease.jobId === jobId))
        endings.push(await this.judge(transaction, result, (reason) => cancellations.set(jobId, reason)));
      if (endings.some(({ length }) => length > 0)) await this.finish(transaction, jobId, endings.flat());
    }
    return cancellations;
  }

  /** The verdicts that follow from an attempt: none, if its case runs again. */
  private async judge(
    transaction: Transaction,
    { lease, holds, attempt }: Result,
    cancelRest: (reason: string) => void,
  ): Promise<Ending[]> {
    const { sql } = transaction;
    const { jobId, position } = lease as { jobId: string; position: number };
    const ending = {
      position,
      wasTried: true,
      ms: attempt.verdict === 'blocked' ? undefined : Math.round(attempt.ms ?? 0),
    };
    // Nearly every attempt is a first one that passed, which needs no more reading.
    if (attempt.verdict === 'passed' && lease.round === 0 && !hasTests(attempt))
      return [{ ...ending, verdict: 'passed' }];

    const [row] = await sql<Standing & { name: string; spec: string; options: string; isCancelled: boolean }>`
      SELECT c.failures, c.faults, c.code, c.reason, c.name, c.spec, j.options, j."cancelReason" IS NOT NULL AS "isCancelled"
      FROM "Case" c JOIN "Job" j ON j.id = c."jobId" WHERE c."jobId" = ${jobId} AND c.position = ${position}`;
    const { name, spec, options, isCancelled, ...standing } = row!;
    const { retries = 0, failFast } = JSON.parse(options) as JobOptions;
    const testCase = JSON.parse(spec) as Case;
    // Merely opening such a case's target may have had its effect.
    const acted = isGated(testCase.effects) || attempt.acted;
    const decision = decide(standing, { ...attempt, acted }, { retries, isCancelled, mayRepeat: mayRepeat(testCase) });
    if ('again' in decision) {
      const failedOn = attempt.verdict === 'failed' ? holds.map(({ deviceId }) => deviceId) : [];
      await this.runAgain(transaction, lease, decision.again, failedOn);
      return [];
    }
    if (decision.final.code === 'needs_review') await openReviews(transaction, lease, attempt);
    if (decision.final.flaky && lease.needs.length === 1) {
      await sql`
        UPDATE "Device" SET strikes = strikes + 1, quarantine = coalesce(quarantine,
          CASE WHEN strikes + 1 >= ${STRIKES} THEN ${`It failed ${STRIKES} cases in a row that another device then passed`} END)
        WHERE id = ANY(${lease.avoid})`;
    }
    const tests = hasRunner(testCase) ? await adoptTests(transaction, lease) : [];
    if (failFast && decision.final.verdict === 'failed') cancelRest(`"${name}" failed, and the job fails fast`);
    return [...tests.map((test) => ({ ...test, wasTried: true })), { ...ending, ...decision.final }];
  }

  /** For cases whose lease ended before any worker had it. */
  async withoutAttempt(transaction: Transaction, jobId: string, positions: number[], why: Conclusion): Promise<void> {
    const rows = await transaction.sql<Standing & { position: number }>`
      SELECT position, failures, faults, code, reason FROM "Case"
      WHERE "jobId" = ${jobId} AND position = ANY(${positions}) ORDER BY position`;
    await this.finish(
      transaction,
      jobId,
      rows.map((row) => ({ position: row.position, ...finalOf(row, why) })),
    );
  }

  private async runAgain({ sql }: Transaction, lease: LeaseRow, standing: Standing, failedOn: string[]): Promise<void> {
    const avoid = [...new Set([...lease.avoid, ...failedOn])].sort();
    await sql`
      WITH standing AS (
        UPDATE "Case" SET failures = ${standing.failures}, faults = ${standing.faults}, code = ${standing.code}, reason = ${storable(standing.reason)}
        WHERE "jobId" = ${lease.jobId} AND position = ${lease.position})
      INSERT INTO "Lease" (id, queue, avoid, round, seq, "projectId", "tokenId", holder, name, priority, needs, lock, "mayRunCode", trace, "jobId", position)
      SELECT ${newId('lease')}, ${failedOn.length > 0 ? keyOf(lease.queue, avoid) : lease.queue}, ${avoid}, round + 1,
        seq, "projectId", "tokenId", holder, name, priority, needs, lock, "mayRunCode", trace, "jobId", position
      FROM "Lease" WHERE id = ${lease.id}`;
  }

  /** The job's row is locked until the commit, so `finished` numbers become visible in their order. */
  private async finish({ sql, afterCommit }: Transaction, jobId: string, endings: Ending[]): Promise<void> {
    const [failed, blocked, unverified, passed] = VERDICTS.map(
      (each) => endings.filter(({ verdict }) => verdict === each).length,
    );
    const rows = endings.map((ending, index) => ({
      ...ending,
      reason: storable(ending.reason ?? undefined),
      outcome: ending.wasTried && ending.code !== 'cancelled' ? letterOf(ending) : undefined,
      after: endings.length - 1 - index,
    }));
    const [job] = await sql<{ isOver: boolean }>`
      WITH job AS (
        UPDATE "Job" SET failed = failed + ${failed}, blocked = blocked + ${blocked},
          unverified = unverified + ${unverified}, passed = passed + ${passed},
          "endedAt" = CASE WHEN failed + blocked + unverified + passed + ${rows.length} = total THEN clock_timestamp() END,
          secrets = CASE WHEN failed + blocked + unverified + passed + ${rows.length} < total THEN secrets END
        WHERE id = ${jobId} RETURNING failed + blocked + unverified + passed AS finished, "endedAt", "projectId", branch),
      cases AS (
        UPDATE "Case" c SET verdict = e.verdict, code = e.code, reason = e.reason, flaky = coalesce(e.flaky, false),
          ms = e.ms, finished = job.finished - e.after, "endedAt" = now()
        FROM job, json_to_recordset(${JSON.stringify(rows)})
          e(position int, verdict text, code text, reason text, flaky boolean, ms int, after int, outcome text)
        WHERE c."jobId" = ${jobId} AND c.position = e.position
          AND c.position = ANY(${rows.map(({ position }) => position)})
        RETURNING c."projectId", key, coalesce(job.branch, '') AS branch, name, about, e.outcome, e.ms, c.position),
      history AS (
        INSERT INTO "History" AS h ("projectId", key, branch, name, about, outcomes, ms, "jobId", position, at)
        SELECT "projectId", key, branch, max(name), max(about), right(string_agg(outcome, ''), ${OUTCOMES_KEPT}), avg(ms),
          ${jobId}, max(position), now()
        FROM cases WHERE outcome IS NOT NULL GROUP BY 1, 2, 3 ORDER BY key
        ON CONFLICT ("projectId", key, branch) DO UPDATE SET name = EXCLUDED.name, about = EXCLUDED.about, "jobId" = EXCLUDED."jobId",
          position = EXCLUDED.position, at = EXCLUDED.at, outcomes = right(h.outcomes || EXCLUDED.outcomes, ${OUTCOMES_KEPT}),
          ms = coalesce((h.ms + EXCLUDED.ms) / 2, EXCLUDED.ms, h.ms)),
      deliveries AS (
        INSERT INTO "Delivery" ("webhookId", "jobId")
        SELECT w.id, ${jobId} FROM job JOIN "Webhook" w USING ("projectId") WHERE job."endedAt" IS NOT NULL)
      SELECT "endedAt" IS NOT NULL AS "isOver" FROM job`;
    afterCommit(() => {
      this.bus.signal(`job:${jobId}`);
      if (job!.isOver) this.bus.signal(`verdict:${jobId}`);
    });
  }
}
