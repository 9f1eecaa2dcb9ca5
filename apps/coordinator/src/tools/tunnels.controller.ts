import { Controller } from '@nestjs/common';
import type { JobRequest } from '@paddock/contracts';
import { messagesOf, splice } from '@paddock/system/streams';
import pRetry from 'p-retry';
import type { WebSocket } from 'ws';
import type { Caller } from '../access/callers';
import { Database } from '../database/database';
import { forbidden, Refusal } from '../http/refusal';
import { Route, type Call } from '../http/route';
import { acceptSocket, assertUpgrade } from '../http/sockets';
import { JobReader } from '../jobs/job-reader';
import { isOver } from '../leases/lease-row';
import { notHolder } from '../leases/admission';
import { Leases } from '../leases/leases';
import { Bus } from '../messaging/bus';
import { dialBack } from '../messaging/dial-back';
import { NobodyThere, Relay } from '../messaging/relay';
import { leaseEnded } from '../workers/links';
import { Workers } from '../workers/workers';

/** Carries a target's connections to ports on the machine of whoever asked for it. */
@Controller()
export class TunnelsController {
  constructor(
    private readonly db: Database,
    private readonly bus: Bus,
    private readonly relay: Relay,
    private readonly leases: Leases,
    private readonly jobs: JobReader,
    private readonly workers: Workers,
  ) {}

  @Route('GET /v1/leases/:id/tunnel')
  async serveLease(call: Call<'GET /v1/leases/:id/tunnel'>): Promise<void> {
    const lease = await this.leases.find(call.caller, call.params.id);
    if (lease.jobId || lease.tokenId !== call.caller.id) throw notHolder(lease);
    if (isOver(lease)) throw leaseEnded();
    acceptSocket(call, (socket) => {
      this.serve(lease.id, socket);
      this.leases.whenOver(lease, call.signal, () => socket.close(1000, 'The lease has ended'));
    });
  }

  @Route('GET /v1/jobs/:id/tunnel')
  async serveJob(call: Call<'GET /v1/jobs/:id/tunnel'>): Promise<void> {
    const { caller, signal } = call;
    const job = await this.jobs.find(caller, call.params.id);
    if (!(await this.submitted(caller, job.id)))
      throw forbidden('Only the token that submitted a job can serve its tunnel');
    if (job.endedAt) throw new Refusal(410, 'job_ended', 'The job has ended', 'It needs no tunnel any more.');
    acceptSocket(call, (socket) => {
      this.serve(job.id, socket);
      const read = (): Promise<typeof job> => this.jobs.find(caller, job.id).catch(() => job);
      void this.bus
        .until(`verdict:${job.id}`, read, ({ endedAt }) => !!endedAt, { waitMs: Infinity, signal })
        .then(() => socket.close(1000, 'The job has ended'));
    });
  }

  @Route('GET /v1/worker/leases/:id/tunnel/:port')
  async connect(call: Call<'GET /v1/worker/leases/:id/tunnel/:port'>): Promise<void> {
    const { leaseId, jobId } = await this.workers.holdOf(call.caller, call.params.id);
    const [row] = await this.db.sql<{ options: string }>`
      SELECT coalesce(j.options, l.request) AS options FROM "Lease" l LEFT JOIN "Job" j ON j.id = l."jobId" WHERE l.id = ${leaseId}`;
    const port = Number(call.params.port);
    if (!(JSON.parse(row!.options) as JobRequest).tunnel?.includes(port))
      throw forbidden(`Port ${port} is not in the tunnel`);
    assertUpgrade(call);
    // The caller connects only after it has its id, which may be after the first request.
    const ask = (stream: string): Promise<unknown> =>
      pRetry(() => this.relay.ask(`tunnel:${jobId ?? leaseId}`, { stream, port }), {
        retries: 8,
        minTimeout: 20,
        shouldRetry: ({ error }) => error instanceof NobodyThere,
      });
    const stream = await dialBack(this.relay, ask).catch(() => {
      throw new Refusal(
        502,
        'needs_tunnel',
        'Nobody is serving the tunnel',
        'The caller must stay connected while it is used.',
      );
    });
    if (call.signal.aborted) stream.destroy();
    else acceptSocket(call, (socket) => splice(messagesOf(socket), stream));
  }

  private serve(id: string, socket: WebSocket): void {
    const answering = this.relay.answer(`tunnel:${id}`, async (request: object) =>
      socket.send(JSON.stringify(request)),
    );
    socket.once('close', () => void answering.then((stop) => stop()));
  }

  private async submitted(caller: Caller, jobId: string): Promise<boolean> {
    return !!(await this.db.prisma.lease.findFirst({
      where: { jobId, position: 0, tokenId: caller.id },
      select: { id: true },
    }));
  }
}
