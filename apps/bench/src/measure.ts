import { packageFile } from '@paddock/system';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';

/** One line of the benchmark's table. Less is better unless `higherIsBetter`. */
export interface Figure {
  work: string;
  unit: string;
  paddock: number;
  peer?: { name: string; value: number };
  /** The least ratio to the peer, or a bound on Paddock's own figure. */
  goal?: { ratio: number } | { bound: number };
  higherIsBetter?: boolean;
}

/** Each file in `suites/` exports one of these as `suite`. */
export type Suite = (report: (figure: Figure) => void) => Promise<void>;

/** Loads or resolves a package that is installed for the benchmarks alone. */
export const peers = createRequire(packageFile('apps/bench/peers/package.json'));

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]!;
}

export const median = (values: number[]): number => percentile(values, 0.5);

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/**
 * The median time of each contender after one warm-up. They take turns, so that drift touches all alike. `restMs` lets
 * whatever one has set off end before the next is timed.
 */
export async function sideBySide<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => unknown>,
  restMs = 0,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(contenders).map(([name, work]) => ({
    name,
    work,
    times: [] as number[],
  }));
  for (let round = 0; round <= rounds; round++) {
    for (const { work, times } of entries) {
      if (restMs > 0) await sleep(restMs);
      times.push(await timed(work));
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times.slice(1))])) as Record<Name, number>;
}
