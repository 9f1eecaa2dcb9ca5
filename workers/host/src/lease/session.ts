import {
  describeStep,
  exposedBy,
  INFRASTRUCTURE_CODES,
  LIMITS,
  mayAct,
  phasedSteps,
  targetsOf,
  type Attempt,
  type Conclusion,
  type Panel,
  type PanelUpdate,
  type StepResult,
  type Stop,
} from '@paddock/contracts';
import { concluded, Fault, Redactor, Script, worse, type StepRunner } from '@paddock/engine';
import { packageVersion } from '@paddock/system';
import { once } from 'node:events';
import pLimit from 'p-limit';
import { Board } from './board';
import { runCase } from './case-run';
import { Control } from './control';
import { caseOf, type Holding } from './holding';
import { Declined, type Call } from './host';
import type { Closed, Part } from './part';

/** Past this, a report keeps each step's verdict but not what it read. */
const MOST_STEP_BYTES = 16 * 2 ** 20;
const HOST_ENVIRONMENT = {
  paddock: packageVersion(),
  node: process.versions.node,
  system: `${process.platform} ${process.arch}`,
};
const REPORTED_CODES = { failed: 'mismatch', blocked: 'unreachable', unverified: 'undecided' } as const;

/** What happens under one lease, across its targets: a case's steps, or those that its holder sends. */
export class Session {
  private readonly startedAt = new Date();
  private readonly script: Script;
  private readonly board: Board;
  private readonly turns: Control;
  private readonly redactor: Redactor;
  /** Steps run in the order in which they arrive. A person's do not wait for the holder's, which may wait for them. */
  private readonly inOrder = pLimit(1);
  private readonly inPersonsOrder = pLimit(1);
  private readonly opening: Promise<Conclusion | undefined>;
  private interruption?: Conclusion;

  constructor(
    private readonly lease: Holding,
    private readonly parts: Map<string, Part>,
    private readonly stop: (stop?: Stop) => void,
  ) {
    const { work, secrets, holder } = lease.assignment;
    this.redactor = new Redactor(secrets);
    this.board = new Board(work.name ?? `A lease of ${holder}`, (panel) => parts.forEach((part) => part.show(panel)));
    this.script = new Script(
      this.runners((part) => this.guarded(part)),
      (result) => this.board.step(result),
    );
    this.turns = new Control(lease.stopped, (title, person) => {
      for (const part of parts.values()) part.forgetRefs();
      this.script.record({ status: 'skipped', title, by: 'person', ms: 0 });
      this.board.change({ control: person ? 'person' : 'agent', person });
      this.board.flush();
    });
    this.opening = this.open();
  }

  /** Runs to the end of the lease, and closes every target. */
  async run(): Promise<Attempt> {
    const { assignment, stopped, files } = this.lease;
    const testCase = caseOf(assignment);
    let problem = await this.opening;
    if (problem) for (const { step, phase } of phasedSteps(testCase ?? {})) this.script.skip([step], phase);
    else if (testCase) {
      const { lease, script, turns, inOrder, stop } = this;
      await runCase(testCase, { lease, script, turns, inOrder, stop });
    } else {
      if (!stopped.aborted) await once(stopped, 'abort');
      problem = this.interruption;
    }
    await this.inOrder(() => {});
    await this.inPersonsOrder(() => {});

    const earned =
      problem && this.script.results.every(({ status }) => status === 'skipped')
        ? problem
        : this.script.conclude(testCase);
    const conclusion = problem ? worse(problem, earned) : earned;
    this.board.change({ conclusion });
    this.board.flush();
    const failed =
      conclusion.verdict !== 'passed' && !['nothing_checked', 'needs_review', 'cancelled'].includes(conclusion.code!);
    const closed = await Promise.all([...this.parts.values()].map((part) => part.close(failed)));
    const steps = this.stepLog();
    files.keep({ kind: 'steps', extension: 'json', data: JSON.stringify(steps) });
    return this.attempt(closed.flatMap(({ problem }) => problem ?? []).reduce(worse, conclusion), steps, closed);
  }

  interrupt({ code, reason }: Stop): void {
    this.interruption = concluded(code, reason);
  }

  async steps({ steps, files, as, token, observe = as === 'holder', locate }: Call<'steps'>): Promise<StepResult[]> {
    const { stopped, files: leaseFiles } = this.lease;
    if (await this.opening) throw new Declined('ended', 'The lease has ended');
    if (as === 'reader') {
      const aside = new Script(this.runners((part) => ({ run: (request, signal) => part.look(request, signal) })));
      return aside.run(steps, stopped, { locate }).finally(() => leaseFiles.flush());
    }
    const results = await (as === 'person' ? this.inPersonsOrder : this.inOrder)(() => {
      if (stopped.aborted) throw new Declined('ended', 'The lease has ended');
      if (as === 'person' && this.turns.person?.token !== token) throw new Declined('conflict', 'Take control first');
      this.assertRoom(steps.length);
      Object.assign(leaseFiles.given, files);
      return this.script.run(steps, stopped, { observe, locate, by: as === 'person' ? as : undefined });
    });
    const { code, reason } = results.at(-1)!;
    if (code && INFRASTRUCTURE_CODES.includes(code)) this.stop({ code, reason: reason! });
    await leaseFiles.flush();
    return results;
  }

  async control({ token, name, ms }: Call<'control'>): Promise<void> {
    if (ms === undefined) return this.turns.giveBack(token);
    if (await this.opening) throw new Declined('ended', 'The lease has ended');
    this.assertRoom(2);
    await this.turns.take({ token, name }, ms);
  }

  whenHolderInControl(): Promise<void> {
    return this.turns.whenReturned();
  }

  assertHolderInControl(): void {
    if (this.turns.person) throw new Declined('conflict', `${this.turns.person.name} has taken control of this target`);
  }

  report(given: PanelUpdate = {}): Panel {
    const { title, note, step, done, clear } = this.redactor.json(given);
    if (clear) this.board.change({ steps: [], notes: [], conclusion: undefined, startedAt: Date.now() });
    if (title !== undefined) this.board.change({ title });
    if (note !== undefined) this.board.note(note);
    const status = given.step?.status;
    if (step && (status === undefined || status === 'running')) this.board.step({ ...step, status });
    else if (step && status) {
      this.assertRoom(1);
      const why =
        status === 'passed' || status === 'running'
          ? {}
          : { code: REPORTED_CODES[status], reason: `The caller reported: ${step.title}` };
      this.script.record({ ...step, status: status as StepResult['status'], ...why, by: 'caller', ms: 0 });
    }
    if (done) this.board.change({ conclusion: this.script.conclude() });
    return this.board.panel;
  }

  /** Cleanup is not yet confirmed, so what would be a pass is not one yet. */
  async attemptSoFar(): Promise<Attempt> {
    await this.lease.files.flush();
    return this.attempt(
      worse(this.script.conclude(), concluded('incomplete', 'The lease has not ended')),
      this.stepLog(),
      [],
    );
  }

  private async open(): Promise<Conclusion | undefined> {
    const { id, assignment, host, stopped } = this.lease;
    const opened = await Promise.all([...this.parts.values()].map((part) => part.open()));
    const problems = opened.flatMap(({ problem }) => problem ?? []);
    if (problems.length > 0) return problems.reduce(worse);
    this.board.flush();
    if (assignment.job) return undefined;
    const endpoints = opened[0]!.endpoints ?? {};
    const lacking = exposedBy(assignment.work).find((protocol) => !endpoints[protocol]);
    if (lacking) return concluded('unsupported', `This target cannot expose ${lacking}`);
    return host.api
      .call('POST /v1/worker/leases/:id/opened', { params: { id }, body: { endpoints }, signal: stopped })
      .then(
        () => undefined,
        (error: unknown) => Fault.from(error, 'worker_lost').conclusion,
      );
  }

  /** Shows each step as it starts. Losing control ends an action, even one that is waiting, unless it is a case's. */
  private guarded(part: Part): StepRunner {
    return {
      run: (request, signal) => {
        this.board.step({ title: this.redactor.text(describeStep(request.step)), status: 'running' });
        const { job, work } = this.lease.assignment;
        if (!mayAct(request.step) && !work.interrupts?.length) return part.run(request, signal);
        return this.turns.act(request.by ?? 'holder', (turn) => part.run(request, job && !request.by ? signal : turn));
      },
    };
  }

  private runners(runnerOf: (part: Part) => StepRunner): Record<string, StepRunner> {
    return Object.fromEntries([...this.parts].map(([name, part]) => [name, runnerOf(part)]));
  }

  private assertRoom(steps: number): void {
    if (this.script.results.length + steps > LIMITS.stepsInLease)
      throw new Declined('conflict', `A lease records at most ${LIMITS.stepsInLease} steps`);
  }

  private stepLog(): StepResult[] {
    let bytes = 0;
    return this.script.results.map((result) => {
      bytes += JSON.stringify(result).length;
      return bytes < MOST_STEP_BYTES ? result : { ...result, output: undefined, observed: undefined, log: undefined };
    });
  }

  private attempt(conclusion: Conclusion, steps: StepResult[], closed: Closed[]): Attempt {
    const { id, assignment, files } = this.lease;
    const notes = [...new Set(closed.flatMap((part) => part.notes))];
    const inputs = Object.assign({}, files.used, ...closed.map((part) => part.inputs));
    const testCase = caseOf(assignment);
    const targets = Object.entries(targetsOf(assignment.work)).map(([name, target]) => [
      name,
      { target: this.redactor.json(target), ...closed[assignment.targets.indexOf(name)]?.device },
    ]);
    return {
      device: assignment.deviceNames.join(', '),
      lease: id,
      ...conclusion,
      startedAt: this.startedAt.toISOString(),
      ms: this.script.elapsedMs,
      acted: this.script.acted,
      notes: notes.length > 0 ? notes : undefined,
      inputs: Object.keys(inputs).length > 0 ? inputs : undefined,
      environment: { ...HOST_ENVIRONMENT, targets: Object.fromEntries(targets) },
      criteria: testCase?.criteria && this.script.criteria(testCase),
      steps,
      evidence: [...files.evidence, ...closed.flatMap((part) => part.evidence ?? [])],
    };
  }
}
