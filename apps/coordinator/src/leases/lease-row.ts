import type { Attempt, Code, Protocol, Stop, Verdict } from '@paddock/contracts';
import type { Lease } from '../database/generated/client';
import type { Need } from '../scheduler/needs';

export type LeaseRow = Omit<Lease, 'seq' | 'needs' | 'endpoints' | 'stopCode' | 'verdict'> & {
  seq: number;
  needs: Need[];
  endpoints: Partial<Record<Protocol, string>> | null;
  stopCode: Code | null;
  verdict: Verdict | null;
};

export interface HoldRow {
  leaseId: string;
  target: string;
  leads: boolean;
  deviceId: string;
  workerId: string;
  epoch: number;
  grantedAt: Date;
  claimedAt: Date | null;
}

/** A lease under its row's lock, with all its holds. */
export interface Locked {
  lease: LeaseRow;
  holds: HoldRow[];
}

export type Result = Locked & { attempt: Attempt };

export const isOver = ({ state }: Pick<LeaseRow, 'state'>): boolean => state === 'stopping' || state === 'ended';

export const stopOf = ({ stopCode, stopReason }: Pick<LeaseRow, 'stopCode' | 'stopReason'>): Stop | undefined =>
  stopCode ? { code: stopCode, reason: stopReason! } : undefined;

/** A case's lease is active as soon as it is granted; a caller's own, once its targets are open. */
export const isPending = ({ state, jobId }: LeaseRow): boolean =>
  state === 'waiting' || (state === 'granted' && !jobId);
