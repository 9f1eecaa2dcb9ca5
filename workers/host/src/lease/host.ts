import type { Api } from '@paddock/client';
import { CALL_ERRORS, type WorkerCalls } from '@paddock/contracts';
import type { ProofPolicy } from '@paddock/proof';
import type { Devices } from '../devices';
import type { InputCache } from '../input-cache';
import type { WorkerOptions } from '../worker';

/** The argument of a call to a worker. */
export type Call<M extends keyof WorkerCalls> = Parameters<WorkerCalls[M]>[0];

/** What the worker lends to each lease. */
export interface Host {
  options: WorkerOptions;
  api: Api;
  devices: Devices;
  inputs: InputCache;
  proof: ProofPolicy;
  /** The folder in which leases get theirs. */
  scratch: string;
  /** Aborts when the worker leaves the farm, or is put out of it. */
  over: AbortSignal;
  /** Stops every lease if the coordinator has been silent for too long. */
  checkFence(): void;
  /** Calls the worker of another target of the same lease. */
  callPart(call: Call<'part'>): Promise<unknown>;
}

/** A call that was refused with nothing done. */
export class Declined extends Error {
  readonly code: number;

  constructor(why: keyof typeof CALL_ERRORS, message: string) {
    super(message);
    this.code = CALL_ERRORS[why];
  }
}
