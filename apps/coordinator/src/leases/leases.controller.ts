import { Controller } from '@nestjs/common';
import type { Attempt, LeaseRequest, Report } from '@paddock/contracts';
import type { Readable } from 'node:stream';
import { hasRole, type Caller } from '../access/callers';
import { Database } from '../database/database';
import { PAGE_SIZE, pageOf } from '../database/rows';
import { ProjectFiles } from '../evidence/project-files';
import { Refusal } from '../http/refusal';
import { Route, type Answer, type Call } from '../http/route';
import { leaseEnded, WorkerLinks } from '../workers/links';
import { notHolder } from './admission';
import { exportCase } from './export-case';
import { isOver, type LeaseRow } from './lease-row';
import { Leases, ttlOf } from './leases';

@Controller()
export class LeasesController {
  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
    private readonly links: WorkerLinks,
    private readonly files: ProjectFiles,
  ) {}

  @Route('POST /v1/leases')
  async acquire(call: Call<'POST /v1/leases'>): Answer<'POST /v1/leases'> {
    return this.leases.view(await this.leases.acquire(call.caller, call.body, call, call.repeatKey), call.request);
  }

  @Route('GET /v1/leases')
  async list({ caller, query, request }: Call<'GET /v1/leases'>): Answer<'GET /v1/leases'> {
    const { after = Number.MAX_SAFE_INTEGER, limit = PAGE_SIZE } = query;
    const rows = await (query.state === 'ended'
      ? this.db.sql<LeaseRow>`
          SELECT * FROM "Lease" WHERE "projectId" = ${caller.projectId} AND "jobId" IS NULL AND state = 'ended' AND seq < ${after}
          ORDER BY seq DESC LIMIT ${limit + 1}`
      : this.db.sql<LeaseRow>`
          SELECT * FROM "Lease" WHERE "projectId" = ${caller.projectId} AND "jobId" IS NULL AND state <> 'ended' AND state <> 'stopping'
          AND seq < ${after} ORDER BY seq DESC LIMIT ${limit + 1}`);
    const page = pageOf(
      rows,
      limit,
      ({ seq }) => seq,
      (lease) => this.leases.view(lease, request),
    );
    return { ...page, items: await Promise.all(page.items) };
  }

  @Route('GET /v1/leases/:id')
  async read(call: Call<'GET /v1/leases/:id'>): Answer<'GET /v1/leases/:id'> {
    return this.leases.view(await this.leases.wait(call.caller, call.params.id, call), call.request);
  }

  @Route('POST /v1/leases/:id/renew')
  async renew({
    caller,
    params,
    body,
    request,
  }: Call<'POST /v1/leases/:id/renew'>): Answer<'POST /v1/leases/:id/renew'> {
    const lease = await this.managed(caller, params.id);
    if (isOver(lease)) throw leaseEnded(lease.stopReason ?? undefined);
    await this.leases.renew(lease.id, body.ttl === undefined ? undefined : ttlOf(body.ttl));
    return this.leases.view(await this.leases.find(caller, lease.id), request);
  }

  @Route('DELETE /v1/leases/:id')
  async release({ caller, params, request, signal }: Call<'DELETE /v1/leases/:id'>): Answer<'DELETE /v1/leases/:id'> {
    const lease = await this.managed(caller, params.id);
    const isForced = lease.jobId !== null || lease.tokenId !== caller.id;
    const ending = isForced ? { code: 'cancelled' as const, reason: `The lease was released by ${caller.name}` } : {};
    return this.leases.view(await this.leases.release(lease, ending, signal), request);
  }

  @Route('GET /v1/leases/:id/report.json')
  async report({ caller, params }: Call<'GET /v1/leases/:id/report.json'>): Answer<'GET /v1/leases/:id/report.json'> {
    return this.reportOf(await this.leases.find(caller, params.id));
  }

  @Route('GET /v1/leases/:id/report.zip')
  async zip({ caller, params }: Call<'GET /v1/leases/:id/report.zip'>): Promise<Readable> {
    return this.files.zip(caller.projectId, await this.reportOf(await this.leases.find(caller, params.id)));
  }

  @Route('GET /v1/leases/:id/case.yaml')
  async export({ caller, params }: Call<'GET /v1/leases/:id/case.yaml'>): Promise<string> {
    const lease = await this.leases.find(caller, params.id);
    if (lease.request === null)
      throw new Refusal(409, 'conflict', 'This lease runs a case', 'That case has a file already.');
    return exportCase(JSON.parse(lease.request) as LeaseRequest, (await this.attemptOf(lease))?.steps ?? []);
  }

  private async managed(caller: Caller, id: string): Promise<LeaseRow> {
    const lease = await this.leases.find(caller, id);
    if (lease.tokenId !== caller.id && !hasRole(caller, 'administer')) throw notHolder(lease);
    return lease;
  }

  private async attemptOf(lease: LeaseRow): Promise<Attempt | undefined> {
    if (lease.state === 'ended') return lease.attempt === null ? undefined : JSON.parse(lease.attempt);
    if (lease.state === 'stopping') return this.attemptOf(await this.ended(lease));
    return this.links.callHold(await this.leases.active(lease, lease.id), 'attempt', {});
  }

  private async ended(stopping: LeaseRow): Promise<LeaseRow> {
    const lease = await this.leases.release(stopping, {}, new AbortController().signal);
    if (lease.state !== 'ended')
      throw new Refusal(409, 'not_ended', 'The lease is still being cleaned up', 'Try again.');
    return lease;
  }

  private async reportOf(lease: LeaseRow): Promise<Report> {
    const attempt = await this.attemptOf(lease);
    const { verdict, code, reason } = attempt ?? (lease as unknown as Attempt);
    return {
      format: 1,
      verdict,
      startedAt: attempt?.startedAt,
      ms: attempt?.ms,
      cases: [{ name: lease.name ?? lease.id, verdict, code, reason, attempts: attempt ? [attempt] : [] }],
    };
  }
}
