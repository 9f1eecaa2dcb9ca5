import { Injectable } from '@nestjs/common';
import {
  filesNamedBy,
  InvalidInput,
  PRIORITIES,
  runsCode,
  type Complaint,
  type Files,
  type Path,
  type Priority,
  type Work,
} from '@paddock/contracts';
import type { Caller } from '../access/callers';
import { keyOf } from '../database/rows';
import { ProjectFiles } from '../evidence/project-files';
import { forbidden, Refusal } from '../http/refusal';
import type { Need } from '../scheduler/needs';
import { mapInTurns } from '../turns';
import type { LeaseRow } from './lease-row';

export const rankOf = (priority: Priority = 'normal'): number => PRIORITIES.indexOf(priority);

export const queueOf = (caller: Caller, priority: number, needs: Need[], lock?: string): string =>
  keyOf(caller.projectId, priority, needs, lock);

export const mayNotRunCode = (): Refusal =>
  forbidden("This runs code on a worker's host, which needs a permission", 'Use a token that was made with "runCode".');

export const notHolder = ({ holder, jobId }: LeaseRow): Refusal =>
  new Refusal(
    403,
    'not_holder',
    jobId ? 'This lease runs a case' : `This lease is held by "${holder}"`,
    'Others may only look, or take over.',
  );

/** Identifies a request, to tell a repeat from another with the same key. Secrets' values are left out. */
export const hashOfRequest = (request: { secrets?: object }): string =>
  keyOf({ ...request, secrets: Object.keys(request.secrets ?? {}) });

export function assertSameRequest(stored: string | null, hash: string): void {
  if (stored !== hash)
    throw new Refusal(
      422,
      'idempotency_mismatch',
      'This Idempotency-Key was used for a different request',
      'Use a new key.',
    );
}

/** The checks that jobs, leases and steps share, before anything is stored or run. */
@Injectable()
export class Admission {
  constructor(private readonly files: ProjectFiles) {}

  async check(
    caller: Caller,
    works: { work: Work & { files?: Files }; at: Path; complaints?: Complaint[] }[],
  ): Promise<void> {
    if (!caller.runCode && (await mapInTurns(works, ({ work }) => runsCode(work))).includes(true))
      throw mayNotRunCode();
    const refs = works.flatMap(({ work }) => Object.values(work.files ?? {}));
    const missing = await this.files.missingInputs(caller.projectId, refs);
    const found = await mapInTurns(works, ({ work, at, complaints = [] }) => {
      const { files = {} } = work;
      const absent = filesNamedBy(work)
        .filter((name) => !Object.hasOwn(files, name) || missing.has(files[name]!.sha256))
        .map((name) => ({
          path: ['files'],
          message: `"${name}" was not uploaded. PUT it to /v1/files/SHA256, and give its hash here`,
        }));
      return [...complaints, ...absent].map((complaint) => ({ ...complaint, path: [...at, ...complaint.path] }));
    });
    if (found.some(({ length }) => length > 0)) throw new InvalidInput(found.flat());
  }
}
