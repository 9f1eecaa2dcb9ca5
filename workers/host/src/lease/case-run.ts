import { LIMITS, phasedSteps, type Case, type Stop } from '@paddock/contracts';
import { Fault, type Script } from '@paddock/engine';
import type { LimitFunction } from 'p-limit';
import type { Control } from './control';
import { timeLimitOf, type Holding } from './holding';

const LEAST_TEARDOWN_MS = 60_000;

/** What a session lends to its case. */
interface Stage {
  lease: Holding;
  script: Script;
  turns: Control;
  inOrder: LimitFunction;
  stop(stop: Stop): void;
}

export async function runCase(testCase: Case, stage: Stage): Promise<void> {
  await runSteps(testCase, stage);
  await tearDown(testCase, stage);
}

/** While a person has control the case waits, and its time does not run. */
async function runSteps(testCase: Case, { lease, script, turns, inOrder, stop }: Stage): Promise<void> {
  const limitMs = timeLimitOf(testCase);
  let leftMs = limitMs - script.elapsedMs;
  const late = (): void =>
    stop({ code: 'timeout', reason: `The case did not end within its timeout of ${limitMs} ms` });
  let hasStopped = false;
  for (const { step, phase } of phasedSteps({ ...testCase, teardown: [] })) {
    if (hasStopped) {
      script.skip([step], phase);
      continue;
    }
    if (turns.person) await turns.whenReturned();
    const started = performance.now();
    const timer = setTimeout(late, Math.min(Math.max(leftMs, 1), LIMITS.timeoutMs));
    if (leftMs <= 0) late();
    const [result] = await inOrder(() => script.run([step], lease.stopped, { phase }));
    clearTimeout(timer);
    leftMs -= performance.now() - started;
    hasStopped = result!.status !== 'passed' && result!.status !== 'skipped' && result!.code !== 'needs_review';
  }
}

/** Tries every step, even after a timeout or a cancellation. Only a worker that must let go stops short. */
async function tearDown(testCase: Case, { lease, script, turns, inOrder }: Stage): Promise<void> {
  if (!testCase.teardown?.length) return;
  // A person who has control must not use up the teardown's time.
  await turns.whenReturned();
  const { stopped, host } = lease;
  const ending = new AbortController();
  const letGo = (): void => {
    if (host.over.aborted || (stopped.reason as Fault | undefined)?.code === 'worker_lost')
      ending.abort(new Fault('worker_lost', 'The worker had to let go of the device'));
  };
  const limitMs = Math.min(Math.max(timeLimitOf(testCase), LEAST_TEARDOWN_MS), LIMITS.timeoutMs);
  const timer = setTimeout(() => ending.abort(new Fault('timeout', `It took more than ${limitMs} ms`)), limitMs);
  for (const signal of [stopped, host.over]) signal.addEventListener('abort', letGo, { signal: ending.signal });
  letGo();
  for (const step of testCase.teardown) {
    if (turns.person) await turns.whenReturned();
    await inOrder(() => script.run([step], ending.signal, { phase: 'teardown' }));
  }
  clearTimeout(timer);
  ending.abort();
}
