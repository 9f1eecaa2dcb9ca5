import { openSocket } from '@paddock/client';
import type { Assignment, HttpExchange, Protocol, Release, Stop } from '@paddock/contracts';
import { Fault, type StepRequest } from '@paddock/engine';
import { once, setMaxListeners } from 'node:events';
import { bridgeSocket, sendCommand } from './endpoints';
import { HeldTarget } from './held-target';
import type { Holding } from './holding';
import { Declined, type Call, type Host } from './host';
import { LeaseFiles } from './lease-files';
import { remotePart, type Part, type PartMethod } from './part';
import { Session } from './session';

/** This worker's part in one lease. The worker of the first target leads: it runs the session and reports. */
export class Tenancy {
  private readonly stopper = new AbortController();
  private readonly lease: Holding;
  private readonly targets: Map<string, HeldTarget>;
  private readonly leading?: Session;

  constructor(
    id: string,
    readonly assignment: Assignment,
    host: Host,
  ) {
    const { holds, targets, project, work, job } = assignment;
    const lead = holds.find(({ target }) => target === targets[0]);
    const stopped = this.stopper.signal;
    setMaxListeners(0, stopped, host.over);
    const files = new LeaseFiles(host, { id, project, files: work.files }, !!lead && !!job);
    this.lease = { id, assignment, host, files, stopped };
    this.targets = new Map(holds.map((hold) => [hold.target, new HeldTarget(hold, this.lease)]));
    if (!lead) return;
    const partOf = (target: string): Part =>
      this.targets.get(target) ??
      remotePart(
        target,
        (method, argument) =>
          host.callPart({ lease: id, epoch: lead.epoch, target, method, argument, files: files.given }),
        stopped,
      );
    this.leading = new Session(this.lease, new Map(targets.map((target) => [target, partOf(target)])), (stop) =>
      this.stop(stop),
    );
  }

  get session(): Session {
    if (!this.leading || this.stopper.signal.aborted) throw new Declined('ended', 'The lease has ended');
    return this.leading;
  }

  /** Without a reason it is a release, and the lease keeps the verdict that its steps have earned. */
  stop(stop?: Stop): void {
    if (this.stopper.signal.aborted) return;
    if (stop) this.leading?.interrupt(stop);
    this.stopper.abort(new Fault(stop?.code ?? 'cancelled', stop?.reason ?? 'The lease was released'));
  }

  /** Resolves once every device is clean or quarantined. It never rejects. */
  async run(): Promise<Release> {
    const own = [...this.targets.values()];
    const attempt = await this.leading?.run();
    if (!this.leading) {
      for (const target of own) void target.open();
      if (!this.stopper.signal.aborted) await once(this.stopper.signal, 'abort');
      await Promise.all(own.map((target) => target.close(false)));
    }
    this.stop();
    const holds = own.map(({ hold: { target, epoch }, quarantine }) => ({ target, epoch, quarantine }));
    return { lease: this.lease.id, holds, attempt, blobs: await this.lease.files.remaining() };
  }

  async answerLeader({ target: name, method, argument, files: given }: Call<'part'>): Promise<unknown> {
    const { files, stopped } = this.lease;
    const target = this.targetNamed(name);
    Object.assign(files.given, given);
    const answers: Record<PartMethod, () => unknown> = {
      open: () => target.open(),
      run: () => target.run(argument as StepRequest, stopped).finally(() => files.flush()),
      look: () => target.look(argument as StepRequest, stopped).finally(() => files.flush()),
      forgetRefs: () => target.forgetRefs(),
      show: () => target.show(argument as never),
      close: async () => {
        const closed = await target.close(argument as boolean);
        await files.flush();
        return { ...closed, evidence: files.evidence.filter((each) => each.target === name), inputs: files.used };
      },
    };
    return answers[method as PartMethod]();
  }

  async dial(call: Call<'dial'>): Promise<void> {
    const { host, stopped } = this.lease;
    const target = this.targetNamed(call.kind === 'frames' ? call.target : undefined);
    const { problem } = await target.open();
    if (problem || stopped.aborted) throw new Declined('ended', 'The lease has ended');
    const endpoint = call.kind === 'endpoint' ? this.endpointOf(call.protocol) : '';
    const socket = await openSocket(host.api, 'GET /v1/streams/:id', { params: { id: call.stream }, signal: stopped });
    const cut = (): void => socket.terminate();
    stopped.addEventListener('abort', cut);
    socket.once('close', () => stopped.removeEventListener('abort', cut));
    if (call.kind === 'frames') target.camera!.broadcast(socket);
    else bridgeSocket(socket, endpoint, call.headers, () => this.leading!.whenHolderInControl());
  }

  webdriver(command: HttpExchange['request']): Promise<HttpExchange['response']> {
    return sendCommand(this.endpointOf('webdriver'), command, this.lease.stopped);
  }

  private targetNamed(name = this.assignment.targets[0]!): HeldTarget {
    const target = this.targets.get(name);
    if (!target) throw new Declined('ended', `This worker does not hold "${name}"`);
    return target;
  }

  private endpointOf(protocol: Protocol): string {
    this.session.assertHolderInControl();
    const endpoint = this.targetNamed().surface?.endpoints?.[protocol];
    if (!endpoint) throw new Declined('conflict', `The lease does not expose ${protocol}`);
    return endpoint;
  }
}
