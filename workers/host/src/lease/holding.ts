import { DEFAULTS, hasRunner, RUNNER_TIMEOUT, toMs, type Assignment, type Case } from '@paddock/contracts';
import type { Host } from './host';
import type { LeaseFiles } from './lease-files';

/** What all the targets of one lease share on this worker. */
export interface Holding {
  id: string;
  assignment: Assignment;
  host: Host;
  files: LeaseFiles;
  /** Aborts, with a `Fault`, when the lease must stop. */
  stopped: AbortSignal;
}

export const caseOf = ({ job, work }: Assignment): Case | undefined => (job ? (work as Case) : undefined);
export const timeLimitOf = (testCase: Case): number =>
  toMs(testCase.timeout ?? (hasRunner(testCase) ? RUNNER_TIMEOUT : DEFAULTS.caseTimeout));
