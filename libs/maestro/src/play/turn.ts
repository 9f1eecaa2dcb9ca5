import { CODES, inline, type Locator, type MaestroSelector, type Step } from '@paddock/contracts';
import { Absent, Fault, NotYet, Progress, StepContext, type TargetState } from '@paddock/engine';
import type { View } from '../view';
import { readScreen } from './screen';
import { fieldsOf, partsOf, select } from './select';

const LOOKUP_MS = { needed: 17_000, optional: 7_000 };
const SETTLE = { mostMs: 2_000, pauseMs: 100 };
const READ_MS = 5_000;

/** What lasts from one command of a flow to the next. */
interface Memory {
  /** The last step that was a command. Any other step may have acted. */
  index: number;
  isUnsettled: boolean;
  settledAt: number;
  copied: string;
}
const memories = new WeakMap<TargetState, Memory>();

/** Whether the application is at fault, which is all that `optional` and `retry` forgive. */
export const isFailure = (error: unknown): error is Fault =>
  error instanceof Fault && CODES[error.code] === 'failed' && error.code !== 'crashed';

/** One command's turn at a target: looking, waiting and acting as Maestro does. */
export class Turn {
  readonly memory: Memory;

  constructor(
    readonly context: StepContext,
    private readonly limit: { isOptional?: boolean; ms?: number },
  ) {
    const { target, index } = context;
    if (!memories.has(target)) memories.set(target, { index: -Infinity, isUnsettled: true, settledAt: 0, copied: '' });
    this.memory = memories.get(target)!;
    this.memory.isUnsettled ||= index > this.memory.index + 1;
    this.memory.index = index;
  }

  /** A wait counts from the last action, so that several conditions in a row do not add up. */
  patience(isOptional = this.limit.isOptional): number {
    const full = isOptional ? LOOKUP_MS.optional : LOOKUP_MS.needed;
    return this.limit.ms ?? Math.max(0, Math.round(full - (performance.now() - this.memory.settledAt)));
  }

  /** Reads the screen until `judge` is content, or time is up. */
  look<T>(
    ms: number,
    selector: MaestroSelector | undefined,
    judge: (screen: View) => T,
    mustBeWhole = false,
  ): Promise<T> {
    const { target, progress, index } = this.context;
    const waiting = new StepContext(target, new Progress(ms, progress.signal), index);
    const css = selector === undefined ? [] : partsOf(selector).flatMap((fields) => fields.css ?? []);
    return waiting.poll(async () => {
      const reading = new StepContext(target, new Progress(READ_MS, progress.signal), index);
      const { partial } = mustBeWhole ? await reading.find({ role: 'document' }) : {};
      const answer = judge(await readScreen(reading, css));
      if (partial) throw new Fault('read_failed', `Not everything could be read: ${partial}`);
      return answer;
    });
  }

  screen(): Promise<View> {
    return this.look(READ_MS, undefined, (screen) => screen);
  }

  find(selector: MaestroSelector, ms = this.patience()): Promise<{ view: View; screen: View }> {
    return this.look(ms, selector, (screen) => {
      const [view] = select(screen, selector);
      const { text, id } = fieldsOf(selector);
      if (!view) throw new Absent(selector as Locator, (text ?? id) ? { textOrName: text, testId: id } : undefined);
      this.context.sawNode = true;
      return { view, screen };
    });
  }

  untilGone(selector: MaestroSelector, ms = this.patience()): Promise<void> {
    const judge = (screen: View): void => {
      const { length } = select(screen, selector);
      if (length > 0) throw new NotYet('mismatch', `${inline(selector)} is visible`, { expected: 0, observed: length });
    };
    return this.look(ms, selector, judge, true);
  }

  async do(step: Step, timeout = '30s'): Promise<void> {
    this.memory.isUnsettled = true;
    await this.context.runInner({ timeout, ...step });
  }

  /** After an action, waits a while for two reads that agree. */
  async settle(mostMs = SETTLE.mostMs): Promise<void> {
    if (!this.memory.isUnsettled) return;
    const end = performance.now() + mostMs;
    for (let last: string | undefined; performance.now() < end; await this.context.progress.sleep(SETTLE.pauseMs)) {
      const now = await this.look(0, undefined, JSON.stringify).catch((error: Fault) =>
        error.code === 'read_failed' ? undefined : Promise.reject(error),
      );
      if (now !== undefined && now === last) break;
      last = now;
    }
    Object.assign(this.memory, { isUnsettled: false, settledAt: performance.now() });
  }
}
