import { Injectable } from '@nestjs/common';
import {
  GatedEffect,
  InvalidInput,
  isGated,
  LIMITS,
  shardsOf,
  runsCode,
  type CaseReport,
  toMs,
  unsetNameComplaints,
  type Case,
  type JobRequest,
} from '@paddock/contracts';
import type { Caller } from '../access/callers';
import { Vault } from '../access/vault';
import { Database, type Sql } from '../database/database';
import { keyOf, newId } from '../database/rows';
import { Admission, assertSameRequest, hashOfRequest, queueOf, rankOf } from '../leases/admission';
import { needsOf } from '../scheduler/needs';
import { Scheduler } from '../scheduler/scheduler';
import { onEveryDevice } from './every-device';
import { ProjectFiles } from '../evidence/project-files';
import { Verdicts } from './verdicts';
import { mapInTurns } from '../turns';

export type JobOptions = Omit<JobRequest, 'cases' | 'secrets'> & { secretNames?: string[] };

/** What a report repeats of a case. */
function aboutOf({ id, source, tags, intent, effects, uses, preconditions = [] }: Case): Partial<CaseReport> {
  const stated = preconditions.filter((each) => typeof each === 'string');
  return { id, source, tags, intent, effects, uses, preconditions: stated.length > 0 ? stated : undefined };
}

@Injectable()
export class Submissions {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly files: ProjectFiles,
    private readonly admission: Admission,
    private readonly scheduler: Scheduler,
    private readonly verdicts: Verdicts,
  ) {}

  /** Stores a job, its cases and their demands in one transaction. Cases that took longest last time queue first. */
  async submit(caller: Caller, request: JobRequest, repeatKey?: string): Promise<{ id: string }> {
    const { cases: given, secrets, ...options } = request;
    const names = Object.keys({ ...options.env, ...secrets });
    await this.files.assertRoom(caller);
    await this.admission.check(
      caller,
      await mapInTurns(given, (work, index) => ({
        work,
        at: ['cases', index],
        complaints: unsetNameComplaints(work, names),
      })),
    );
    const unsharded = await onEveryDevice(this.db, caller.projectId, request);
    if (unsharded.reduce((sum, { shards = 1 }) => sum + shards, 0) > LIMITS.casesInJob)
      throw new InvalidInput(`With its shards, the job has more than ${LIMITS.casesInJob} cases`);
    const cases = unsharded.flatMap(shardsOf);
    const id = newId('job', repeatKey);
    const hash = repeatKey && hashOfRequest(request);
    const priority = rankOf(options.priority);
    const rows = await mapInTurns(cases, (each, position) => {
      const needs = needsOf(each, options.env ?? {}, runsCode(each));
      return {
        position,
        lease: newId('lease'),
        key: keyOf(each.id ?? each.name),
        name: each.name,
        about: aboutOf(each),
        shut: isGated(each.effects) && !options.allowEffects?.includes(each.effects) ? each.effects : undefined,
        spec: each,
        lock: each.lock,
        needs,
        queue: queueOf(caller, priority, needs, each.lock),
      };
    });
    const abandonMs = options.abandonAfter && toMs(options.abandonAfter);
    const insert = (sql: Sql): Promise<unknown[]> => sql`
      WITH job AS (
        INSERT INTO "Job" (id, "projectId", "requestHash", name, commit, branch, priority, options, secrets, total, "abandonAt")
        VALUES (${id}, ${caller.projectId}, ${hash}, ${options.name}, ${options.commit}, ${options.branch}, ${priority},
          ${JSON.stringify({ ...options, secretNames: secrets && Object.keys(secrets) })}, ${this.vault.sealSecrets(secrets)}, ${cases.length},
          clock_timestamp() + ${abandonMs}::float8 * interval '1 ms')
        ON CONFLICT (id) DO NOTHING RETURNING id, "projectId", priority),
      given AS (
        SELECT * FROM json_to_recordset(${JSON.stringify(rows)})
          g(position int, lease text, key text, name text, about text, spec text, lock text, needs jsonb, queue text, shut text)),
      cases AS (
        INSERT INTO "Case" ("jobId", position, "projectId", key, name, about, spec)
        SELECT job.id, position, job."projectId", key, name, about, spec FROM job, given),
      demands AS (
        INSERT INTO "Lease" (id, "projectId", "tokenId", holder, name, queue, priority, needs, lock, "mayRunCode", trace, "jobId", position)
        SELECT lease, job."projectId", ${caller.id}, ${caller.name}, name, queue, job.priority, needs, lock, ${caller.runCode}, ${caller.trace}, job.id, position
        FROM job, given WHERE shut IS NULL
        ORDER BY (
          SELECT ms FROM "History" past WHERE past."projectId" = job."projectId" AND past.key = given.key AND ms IS NOT NULL
          ORDER BY at DESC LIMIT 1
        ) DESC NULLS FIRST, position)
      SELECT id FROM job`;
    const created = await this.db.transaction(async (transaction) => {
      if ((await insert(transaction.sql)).length === 0) return false;
      for (const effects of GatedEffect.options) {
        const positions = rows.filter(({ shut }) => shut === effects).map(({ position }) => position);
        const reason = `Its effects are ${effects}, and the job does not allow that: add --allow-effects ${effects}`;
        if (positions.length > 0)
          await this.verdicts.withoutAttempt(transaction, id, positions, {
            verdict: 'blocked',
            code: 'forbidden',
            reason,
          });
      }
      return true;
    });
    if (created) this.scheduler.wake();
    else assertSameRequest((await this.db.prisma.job.findUniqueOrThrow({ where: { id } })).requestHash, hash!);
    return { id };
  }
}
