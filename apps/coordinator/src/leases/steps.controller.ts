import { Controller } from '@nestjs/common';
import { InvalidInput, mayAct, toMs, unsetNames, verbOf, type StepsRequest, type VerbName } from '@paddock/contracts';
import { hasRole, type Caller } from '../access/callers';
import { forbidden } from '../http/refusal';
import { Route, type Answer, type Call } from '../http/route';
import { WorkerLinks } from '../workers/links';
import { Admission, notHolder } from './admission';
import { Leases } from './leases';

/** What anyone who may watch may also ask. None of these changes the target or reaches beyond it. */
const SHARED_READS: VerbName[] = ['snapshot', 'facts', 'screenshot', 'logs', 'expect'];
const CONTROL = { usual: '5m', longest: '1h' };

/** The lease's own values may be secrets. */
const usesValues = ({ steps }: StepsRequest): boolean => unsetNames({ steps }, []).length > 0;
const onlyReads = (request: StepsRequest): boolean =>
  request.steps.every((step) => SHARED_READS.includes(verbOf(step)) && !mayAct(step)) && !usesValues(request);

/** What is done under an active lease. All of it goes to the worker that leads the lease, which keeps the order. */
@Controller()
export class StepsController {
  constructor(
    private readonly leases: Leases,
    private readonly links: WorkerLinks,
    private readonly admission: Admission,
  ) {}

  @Route('POST /v1/leases/:id/steps')
  async steps({
    caller,
    params,
    body,
    signal,
  }: Call<'POST /v1/leases/:id/steps'>): Answer<'POST /v1/leases/:id/steps'> {
    const lease = await this.admit(caller, params.id, body);
    const holds = !lease.jobId && lease.tokenId === caller.id && hasRole(caller, 'run');
    if (body.aside && !onlyReads(body))
      throw new InvalidInput(`aside: only ${SHARED_READS.join(', ')} can be done aside, with no \${NAME}`);
    if (!holds && !onlyReads(body)) throw notHolder(lease);
    if (holds) this.leases.keepAlive(lease, signal);
    const as = holds && !body.aside ? 'holder' : 'reader';
    return { results: await this.links.callHold(lease, 'steps', { ...body, as, token: caller.id }) };
  }

  @Route('POST /v1/leases/:id/input')
  async input({
    caller,
    params,
    body,
    signal,
  }: Call<'POST /v1/leases/:id/input'>): Answer<'POST /v1/leases/:id/input'> {
    const lease = await this.admit(caller, params.id, body);
    if (usesValues(body))
      throw forbidden("A person in control cannot use the holder's values", 'Write $${ for a literal ${.');
    this.leases.keepAlive(lease, signal);
    return { results: await this.links.callHold(lease, 'steps', { ...body, as: 'person', token: caller.id }) };
  }

  @Route('POST /v1/leases/:id/control')
  async takeOver({ caller, params, body }: Call<'POST /v1/leases/:id/control'>): Answer<'POST /v1/leases/:id/control'> {
    const ms = toMs(body.ttl ?? CONTROL.usual);
    if (ms > toMs(CONTROL.longest)) throw new InvalidInput(`ttl: expected at most ${CONTROL.longest}`);
    const lease = await this.leases.active(caller, params.id);
    // Typing into a terminal is running code.
    if (!caller.runCode && !caller.leaseId && lease.needs.some(({ runsCode }) => runsCode))
      throw forbidden("Controlling this target runs code on a worker's host, which needs a permission");
    await this.links.callHold(lease, 'control', { token: caller.id, name: caller.name, ms });
    await this.leases.renew(lease.id);
    return { until: new Date(Date.now() + ms).toISOString() };
  }

  @Route('DELETE /v1/leases/:id/control')
  async handBack({ caller, params }: Call<'DELETE /v1/leases/:id/control'>): Promise<void> {
    await this.links.callHold(await this.leases.active(caller, params.id), 'control', {
      token: caller.id,
      name: caller.name,
    });
  }

  @Route('GET /v1/leases/:id/panel')
  async panel({ caller, params }: Call<'GET /v1/leases/:id/panel'>): Answer<'GET /v1/leases/:id/panel'> {
    return { ...(await this.links.callHold(await this.leases.active(caller, params.id), 'panel', {})) };
  }

  @Route('POST /v1/leases/:id/panel')
  async report({
    caller,
    params,
    body,
    signal,
  }: Call<'POST /v1/leases/:id/panel'>): Answer<'POST /v1/leases/:id/panel'> {
    const lease = await this.leases.active(caller, params.id);
    if (lease.tokenId !== caller.id) throw notHolder(lease);
    this.leases.keepAlive(lease, signal);
    return { ...(await this.links.callHold(lease, 'panel', { update: body })) };
  }

  private async admit(caller: Caller, id: string, request: StepsRequest): ReturnType<Leases['active']> {
    const lease = await this.leases.active(caller, id);
    await this.admission.check(caller, [{ work: request, at: [] }]);
    return lease;
  }
}
