import {
  clip,
  CODES,
  DEFAULTS,
  describeLocator,
  describeStep,
  toMs,
  verbOf,
  VERBS,
  type Interrupt,
  type Step,
  type StepResult,
  type VerbName,
} from '@paddock/contracts';
import { Fault, unsupported } from './fault';
import type { Finished, Handler, Handlers, Services } from './handler';
import { nextLevelFor } from './levels';
import { Progress } from './progress';
import { Recorder } from './recorder';
import { Refs } from './refs';
import { renderChanges, renderSnapshot } from './snapshot';
import { withStableLocators } from './stable-locator';
import { Absent, StepContext, type TargetState } from './step-context';
import type { Surface } from './surface';
import { collapse } from './text';
import { extract, fillWith } from './values';
import { actHandlers } from './verbs/act';
import { expect } from './verbs/expect';
import { lookHandlers } from './verbs/look';

const HANDLERS: Handlers = { ...actHandlers, ...lookHandlers, expect };
const INTERRUPTS_A_STEP = 10;
const NOTICE_LENGTH = 500;
const EVIDENCE_TIMEOUT_MS = 5_000;

type StepOutcome = Partial<StepResult> & Pick<StepResult, 'status'>;

export interface StepRequest {
  step: Step;
  index: number;
  /** What earlier steps saved. */
  saved: Record<string, string>;
  /** Say what an action changed on the screen. */
  observe?: boolean;
  /** Record points as stable locators, as is always done for a person. */
  locate?: boolean;
  by?: 'person';
  /** Keep the screen first, since this step may clear away what a failure left on it. */
  afterFailure?: boolean;
}

export interface StepRun {
  result: StepResult;
  saved?: string;
  acted?: boolean;
  sawNode?: boolean;
  /** What the step proved, if it is a check that held. */
  proved?: 'presence' | 'absence';
}

/** Runs steps on one target. Requests and answers are plain JSON, so the target may be on another worker. */
export interface StepRunner {
  run(request: StepRequest, signal: AbortSignal): Promise<StepRun>;
}

export interface TargetOptions {
  env: Record<string, string>;
  secrets: Record<string, string>;
  interrupts?: Interrupt[];
  fullEvidence?: boolean;
  refs?: Refs;
  /** For onlookers, who must leave the target's notices to its holder. */
  aside?: boolean;
}

export class TargetRunner implements StepRunner {
  readonly state: TargetState;
  private screenKept?: Promise<unknown>;

  constructor(
    surface: Surface,
    services: Services,
    private readonly options: TargetOptions,
  ) {
    this.state = {
      surface,
      services,
      recorder: new Recorder(surface, services, options.secrets),
      refs: options.refs ?? new Refs(),
      execute: (step, context) => this.execute(step, context),
    };
  }

  /** Never rejects: whatever goes wrong is in the result. */
  async run(request: StepRequest, signal: AbortSignal): Promise<StepRun> {
    if (request.afterFailure) await (this.screenKept ??= this.keepScreen());
    const started = performance.now();
    const verb = VERBS[verbOf(request.step)];
    const context = this.contextFor(request, signal, this.options.interrupts);
    const run: Omit<StepRun, 'result'> = {};
    let step = request.step;
    let outcome: StepOutcome;
    try {
      signal.throwIfAborted();
      const filled = this.fill(step, request);
      const observes = request.observe && verb.kind === 'act';
      if (observes) this.state.lastTree ??= await context.tree().catch(() => undefined);
      const locates = !!(request.locate || request.by);
      if (locates || /"ref":/.test(JSON.stringify(step))) step = await withStableLocators(step, context, locates);

      const { read, absence, onlyRead, ...finished } = await this.execute(filled, context);
      this.state.surface.assertAlive?.();
      if (filled.save) run.saved = extract(read ?? finished.output?.text, filled.extract);
      if (verb.kind === 'verify' && !onlyRead && !finished.status) run.proved = absence ? 'absence' : 'presence';
      outcome = { status: 'passed', ...finished };
      if (context.via) outcome.output = { ...outcome.output, via: context.via };
      if (observes) outcome.output = { ...outcome.output, changes: await this.changes(request, signal) };
    } catch (error) {
      outcome = await this.explain(Fault.from(error), request.step, context);
    }
    // Nobody has seen what this step did, so the tree that the caller knows is no longer the screen.
    if (context.acted && outcome.output?.changes === undefined) this.state.lastTree = undefined;
    const notices = this.options.aside
      ? []
      : (this.state.surface.notices?.() ?? []).map((notice) => this.oneLine(notice));
    if (notices.length > 0) outcome.output = { ...outcome.output, notices };
    if (context.progress.lines.length > 0 && (outcome.status !== 'passed' || this.options.interrupts?.length))
      outcome.log = context.progress.lines;
    if (this.options.fullEvidence && !signal.aborted) await this.keepFrame(request.index, signal);

    const { status, code, level, ...words } = outcome;
    const result: StepResult = {
      status,
      code,
      ...this.state.recorder.redactor.json({ title: describeStep(step), step, ...words }),
      level:
        level ??
        (context.usedSight && verb.level !== 'dynamic_visual' ? 'static_visual' : (verb.level ?? 'structured')),
      by: request.by,
      ms: Math.round(performance.now() - started),
    };
    return { ...run, result, acted: context.acted, sawNode: context.sawNode };
  }

  /** Keeps the platform's evidence, and after a failure the screen. Rejects if the platform's cannot be had. */
  async keepEvidence(failed: boolean): Promise<void> {
    const { surface, recorder } = this.state;
    if (failed) await (this.screenKept ??= this.keepScreen());
    const progress = new Progress(EVIDENCE_TIMEOUT_MS);
    if (surface.evidence)
      for (const artifact of await progress.race(surface.evidence(progress, recorder))) recorder.keep(artifact);
  }

  private keepScreen(): Promise<unknown> {
    const { recorder, refs } = this.state;
    const context = new StepContext(this.state, new Progress(EVIDENCE_TIMEOUT_MS), 0);
    const attempt = (what: string, keep: () => Promise<unknown>): Promise<unknown> =>
      keep().catch((error: Error) =>
        recorder.notes.add(recorder.redactor.text(`No ${what} was kept: ${error.message}`)),
      );
    return Promise.all([
      attempt('screenshot', async () => recorder.keepPicture('screenshot', await context.capture())),
      attempt('tree', async () => {
        const tree = await context.tree();
        recorder.keep({ kind: 'tree', extension: 'json', data: JSON.stringify(tree) });
        recorder.keep({ kind: 'snapshot', extension: 'txt', data: renderSnapshot(tree, refs, { budget: 200_000 }) });
      }),
    ]);
  }

  /** A notice quotes the application, whose text must not pose as a line of the answer. */
  private oneLine(notice: string): string {
    return clip(collapse(this.state.recorder.redactor.text(notice)), NOTICE_LENGTH);
  }

  private fill<T>(value: T, { saved }: Pick<StepRequest, 'saved'>): T {
    return fillWith(value, [saved, this.options.secrets, this.options.env]);
  }

  private contextFor(request: StepRequest, signal: AbortSignal, interrupts: Interrupt[] = []): StepContext {
    const { step, index } = request;
    const progress = new Progress(toMs(step.timeout ?? VERBS[verbOf(step)].timeout ?? DEFAULTS.stepTimeout), signal);
    let handled = 0;
    const clearInterrupts = async (): Promise<void> => {
      for (const { when, steps } of this.fill(interrupts, request)) {
        const look = new StepContext(this.state, progress, index);
        const found = await look
          .find(when)
          .catch((error) => (error instanceof Absent ? undefined : Promise.reject(error)));
        if (!found?.count) continue;
        if (++handled > INTERRUPTS_A_STEP)
          throw new Fault('covered', `The interrupt ${describeLocator(when)} keeps coming back`);
        progress.log(`Handled the interrupt ${describeLocator(when)}`);
        context.acted = true;
        for (const inner of steps) {
          await this.execute(inner, this.contextFor({ ...request, step: inner }, signal)).catch((error: unknown) => {
            if (inner.optional && error instanceof Absent) return;
            const fault = Fault.from(error);
            throw new Fault(fault.code, `In the interrupt ${describeLocator(when)}: ${fault.message}`, fault.details);
          });
        }
      }
    };
    const context: StepContext = new StepContext(
      this.state,
      progress,
      index,
      interrupts.length > 0 ? clearInterrupts : undefined,
    );
    return context;
  }

  private async execute(step: Step, context: StepContext): Promise<Finished> {
    const verb = verbOf(step);
    const { surface, services } = this.state;
    const isVisual = VERBS[verb].level?.endsWith('visual');
    const handler =
      surface.verbs?.[verb] ??
      HANDLERS[verb] ??
      services.verbs?.[verb] ??
      (isVisual ? (await services.visual()).verbs[verb] : undefined);
    if (!handler) throw unsupported(`the step "${verb}"`);
    context.verifies = VERBS[verb].kind === 'verify';
    // The engine cannot see when a platform's own action lands, so it assumes the worst.
    if (!HANDLERS[verb] && VERBS[verb].kind === 'act') context.acted = true;
    return (await (handler as Handler<VerbName>)(step as never, context)) ?? {};
  }

  private async explain(fault: Fault, step: Step, context: StepContext): Promise<StepOutcome> {
    if (fault instanceof Absent && step.optional) return { status: 'skipped', reason: fault.message };
    const leads = fault instanceof Absent ? await context.leadsFor(fault).catch(() => undefined) : undefined;
    const { code, message: reason, details } = fault;
    return { status: CODES[code], code, reason, ...nextLevelFor(fault, step), ...leads, ...details };
  }

  private async changes({ index }: StepRequest, signal: AbortSignal): Promise<string> {
    const { surface, refs, lastTree } = this.state;
    const context = new StepContext(this.state, new Progress(EVIDENCE_TIMEOUT_MS, signal), index);
    try {
      if (surface.settle) await context.read(surface.settle(context.progress));
      const tree = (this.state.lastTree = await context.poll(() => context.tree()));
      return lastTree?.handle === tree.handle
        ? renderChanges(lastTree, tree, refs)
        : renderSnapshot(tree, refs, { budget: 3_000 });
    } catch (error) {
      this.state.lastTree = undefined;
      return `(the screen could not be read afterwards: ${(error as Error).message})`;
    }
  }

  private async keepFrame(index: number, signal: AbortSignal): Promise<void> {
    const { surface, recorder } = this.state;
    const progress = new Progress(EVIDENCE_TIMEOUT_MS, signal);
    try {
      // A mask is placed by the present tree, so it needs a picture of the present too.
      const picture = surface.glance && !recorder.hasSecrets ? surface.glance(progress) : recorder.photograph(progress);
      recorder.keepPicture('frame', await progress.race(picture), index);
    } catch (error) {
      recorder.notes.add(recorder.redactor.text(`Step ${index + 1} has no frame: ${(error as Error).message}`));
    }
  }
}
