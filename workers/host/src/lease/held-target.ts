import { maestroHandlers } from '@paddock/maestro/verbs';
import { openSocket } from '@paddock/client';
import {
  exposedBy,
  MAIN_TARGET,
  shardValues,
  mayAct,
  targetsOf,
  timesDrawing,
  type Assignment,
  type Conclusion,
  type Panel,
  type Platform,
} from '@paddock/contracts';
import {
  concluded,
  Fault,
  fillWith,
  Progress,
  Redactor,
  Refs,
  TargetRunner,
  worse,
  type OpenContext,
  type Services,
  type StepRequest,
  type StepRun,
  type Surface,
  type VisualKit,
} from '@paddock/engine';
import { Proof } from '@paddock/proof';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createWebSocketStream } from 'ws';
import type { Device } from '../devices';
import { baselinesOf } from './baselines';
import { Camera } from './camera';
import { caseOf, timeLimitOf, type Holding } from './holding';
import type { Closed, Opened, Part } from './part';
import { Video } from './video';

const LEASE_OPEN_TIMEOUT_MS = 120_000;
const CLOSE_TIMEOUT_MS = 30_000;

type Runners = Record<'holder' | 'onlooker', TargetRunner>;

/** One target on a device of this worker: opened, driven, and in the end closed and cleaned whatever has happened. */
export class HeldTarget implements Part {
  camera?: Camera;
  surface?: Surface;
  private device?: Device;
  private scratch?: string;
  private launching?: Promise<Surface>;
  private opening?: Promise<Opened>;
  private closing?: Promise<Closed>;
  private runners?: Runners;
  private video?: Video;
  private proof?: Proof;
  private readonly startedAt = Date.now();

  constructor(
    readonly hold: Assignment['holds'][number],
    private readonly lease: Holding,
  ) {}

  get quarantine(): string | undefined {
    return this.device?.quarantine;
  }

  open(): Promise<Opened> {
    return (this.opening ??= this.launch().then(
      ({ endpoints }) => ({ endpoints }),
      (error: unknown) => ({ problem: this.redacted(Fault.from(error, 'launch_failed').conclusion) }),
    ));
  }

  run(request: StepRequest, signal: AbortSignal): Promise<StepRun> {
    this.lease.host.checkFence();
    const running = this.runners!.holder.run(request, signal);
    return mayAct(request.step) ? this.camera!.during(running) : running;
  }

  look(request: StepRequest, signal: AbortSignal): Promise<StepRun> {
    return this.runners!.onlooker.run(request, signal);
  }

  forgetRefs(): void {
    if (!this.runners) return;
    this.runners.holder.state.refs.forgetAll();
    this.runners.holder.state.lastTree = undefined;
  }

  show(panel: Panel): void {
    this.camera?.show(panel);
    this.surface?.showProgress?.(panel);
  }

  close(failed: boolean): Promise<Closed> {
    return (this.closing ??= this.windUp(failed));
  }

  private async launch(): Promise<Surface> {
    const { id, assignment, host, files, stopped } = this.lease;
    const { work, secrets, fullEvidence, tunnel: ports } = assignment;
    const testCase = caseOf(assignment);
    const shard = shardValues(testCase ?? {});
    const env = { ...assignment.env, ...shard };
    const target = fillWith(targetsOf(work)[this.hold.target]!, [secrets, env]);
    const scratch = (this.scratch = mkdtempSync(join(host.scratch, 'lease-')));
    stopped.throwIfAborted();
    const device = (this.device = host.devices.take(this.hold.key));
    const connect = async (port: number): ReturnType<NonNullable<OpenContext['tunnel']>['connect']> => {
      const params = { id, port: String(port) };
      const socket = await openSocket(host.api, 'GET /v1/worker/leases/:id/tunnel/:port', {
        params,
        signal: host.over,
      });
      return createWebSocketStream(socket, { allowHalfOpen: false });
    };
    const context: OpenContext = {
      lease: id,
      project: assignment.project,
      scratch,
      file: (name) => files.input(name),
      fullEvidence,
      // A lease's steps are not known ahead.
      timesDrawing: !testCase || timesDrawing(testCase),
      mayRunCode: assignment.mayRunCode && host.options.runCode,
      expose: exposedBy(work),
      tunnel: ports.length > 0 ? { ports, connect } : undefined,
    };
    const progress = new Progress(testCase ? timeLimitOf(testCase) : LEASE_OPEN_TIMEOUT_MS, stopped);
    const late = (): Fault => new Fault('launch_failed', `The target did not open within ${progress.timeoutMs} ms`);
    this.launching = device.provider.open(device.key, target, context, progress);
    const surface = (this.surface = await progress.race(this.launching, late, 1_000));

    this.runners = this.runnersOn(surface, this.servicesFor(context, target.platform, shard), env);
    this.camera = new Camera(surface, this.runners.holder.state.recorder);
    if (work.video) {
      this.video = new Video(this.camera, scratch, this.startedAt);
      await this.camera.catchUp();
    }
    return surface;
  }

  private servicesFor(context: OpenContext, platform: Platform, shard: Record<string, string>): Services {
    const { id, assignment, host, files } = this.lease;
    const { secrets, targets } = assignment;
    const testCase = caseOf(assignment);
    let kit: Promise<VisualKit> | undefined;
    const about = { target: targets.length > 1 ? this.hold.target : undefined };
    this.proof = new Proof(host.proof, {
      ...context,
      secrets,
      shard,
      // What is lost here is still in the evidence.
      log: (text) =>
        host.api
          .call('POST /v1/worker/leases/:id/log', { params: { id }, body: { text }, signal: host.over })
          .catch(() => {}),
      keepFile: (file, step) => files.keepFile(file, { ...about, step }),
    });
    return {
      store: (artifact, step) => files.keep(artifact, { ...about, step }),
      file: context.file,
      verbs: { ...this.proof.verbs, ...maestroHandlers },
      visual: () => (kit ??= import('@paddock/vision').then(({ createVisualKit }) => createVisualKit())),
      baselines:
        testCase &&
        baselinesOf(this.lease, testCase, platform, this.hold.target === MAIN_TARGET ? '' : `${this.hold.target}: `),
    };
  }

  /** An onlooker shares the holder's refs, but keeps no evidence in the report and has none of the worker's own verbs. */
  private runnersOn(surface: Surface, services: Services, env: Record<string, string>): Runners {
    const { assignment, files } = this.lease;
    const { work, secrets, fullEvidence, targets } = assignment;
    const refs = new Refs(targets.indexOf(this.hold.target) + 1, targets.length);
    const interrupts = work.interrupts?.filter((each) => (each.target ?? this.hold.target) === this.hold.target);
    const asideServices: Services = {
      ...services,
      store: (artifact) => files.keepAside(artifact),
      baselines: undefined,
      verbs: undefined,
    };
    return {
      holder: new TargetRunner(surface, services, { env, secrets, refs, interrupts, fullEvidence }),
      onlooker: new TargetRunner(surface, asideServices, { env, secrets, refs, aside: true }),
    };
  }

  private async windUp(failed: boolean): Promise<Closed> {
    await this.opening;
    const { stopped, host } = this.lease;
    const problems: Conclusion[] = [];
    const note = (code: 'evidence_missing' | 'cleanup_failed', what: string) => (error: Error) =>
      void problems.push(concluded(code, `${what}: ${error.message}`));
    const recorder = this.runners?.holder.state.recorder;
    // A worker that has lost touch must let go at once, since the case may be about to run elsewhere.
    const mustHurry = (stopped.reason as Fault | undefined)?.code === 'worker_lost';
    if (!mustHurry)
      await this.runners?.holder.keepEvidence(failed).catch(note('evidence_missing', 'The evidence could not be read'));
    if (!mustHurry) await this.video?.end();
    this.camera?.close();
    await this.proof?.close().catch(note('cleanup_failed', 'Its programs could not be ended'));

    const closing = this.launching?.then(
      (surface) => surface.close(),
      () => {},
    );
    if (closing)
      await new Progress(CLOSE_TIMEOUT_MS)
        .race(closing)
        .catch(note('cleanup_failed', 'The target could not be closed'));
    if (this.device) await host.devices.clean(this.device);
    if (this.quarantine) problems.push(concluded('cleanup_failed', `The device is quarantined. ${this.quarantine}`));
    if (!mustHurry) await this.video?.keep(recorder!).catch(note('evidence_missing', 'The video could not be made'));
    if (this.scratch)
      await rm(this.scratch, { recursive: true, force: true, maxRetries: 3 }).catch(
        note('cleanup_failed', 'Its folder could not be removed'),
      );
    const offer = this.device?.provider.devices().find(({ key }) => key === this.device!.key);
    const shown = problems.map((problem) => this.redacted(problem));
    return {
      device: { os: offer?.os, version: offer?.version },
      problem: shown[0] && shown.reduce(worse),
      notes: [...(recorder?.notes ?? []), ...shown.map(({ reason }) => reason!)],
    };
  }

  private redacted(conclusion: Conclusion): Conclusion {
    return { ...conclusion, reason: new Redactor(this.lease.assignment.secrets).text(conclusion.reason!) };
  }
}
