import { availableParallelism, totalmem } from 'node:os';

/** Cases that wait for a network gain from more slots than cores, but every step slows: see the `web-slots` benchmark. */
const SLOTS_A_CORE = 1.5;
const BYTES_A_SLOT = 2 ** 30;
/** A case may need two devices. All of a worker's cases share its one thread. */
const [LEAST, MOST] = [2, 16];

const memory = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

export const defaultSlots = (cores = availableParallelism(), bytes = memory()): number =>
  Math.max(LEAST, Math.min(Math.ceil(cores * SLOTS_A_CORE), Math.floor(bytes / BYTES_A_SLOT), MOST));
