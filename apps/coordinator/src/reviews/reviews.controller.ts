import { Controller } from '@nestjs/common';
import { VERDICTS, worstOf, type JobReviews, type Review, type Verdict } from '@paddock/contracts';
import type { Caller } from '../access/callers';
import { Database } from '../database/database';
import type { Prisma } from '../database/generated/client';
import { newestFirst, newId, pageOf } from '../database/rows';
import { forbidden, notFound } from '../http/refusal';
import { Route, type Answer, type Call } from '../http/route';
import { JobReader, summaryOf } from '../jobs/job-reader';
import { Bus } from '../messaging/bus';

const include = { case: { select: { name: true } }, decisions: { orderBy: { seq: 'asc' } } } as const;
const VERDICT_OF = { yes: 'passed', no: 'failed', open: 'unverified' } as const;

function viewOf(row: Prisma.ReviewGetPayload<{ include: typeof include }>): Review {
  const decisions = row.decisions.map(({ answer, note, by, createdAt }) => ({
    answer,
    note: note ?? undefined,
    by,
    at: createdAt.toISOString(),
  }));
  return {
    id: row.id,
    job: row.jobId,
    position: row.position,
    case: row.case.name,
    ...JSON.parse(row.about),
    answer: decisions.at(-1)?.answer,
    decisions,
    createdAt: row.createdAt.toISOString(),
  };
}

/** People's answers are kept beside a report, which never changes. */
@Controller()
export class ReviewsController {
  constructor(
    private readonly db: Database,
    private readonly bus: Bus,
    private readonly jobs: JobReader,
  ) {}

  @Route('GET /v1/reviews')
  async list({ caller, query }: Call<'GET /v1/reviews'>): Answer<'GET /v1/reviews'> {
    const { state } = query;
    const { limit, seq, order } = newestFirst(query);
    const rows = await this.db.prisma.review.findMany({
      where: {
        projectId: caller.projectId,
        seq,
        decisions: state && (state === 'open' ? { none: {} } : { some: {} }),
      },
      include,
      ...order,
    });
    return pageOf(rows, limit, ({ seq }) => seq, viewOf);
  }

  @Route('POST /v1/reviews/:id/decisions')
  async decide(call: Call<'POST /v1/reviews/:id/decisions'>): Answer<'POST /v1/reviews/:id/decisions'> {
    const { caller, params, body, repeatKey } = call;
    const { prisma } = this.db;
    const where = { id: params.id, projectId: caller.projectId };
    if ((await prisma.review.count({ where })) === 0) throw notFound('review');
    // This stops accidents only: whoever holds a token can sign in with it.
    if ((await prisma.token.count({ where: { id: caller.id, parentId: { not: null } } })) === 0)
      throw forbidden('A review is for a person, so an API token cannot answer it', 'Sign in to the dashboard.');
    await prisma.decision.createMany({
      data: {
        id: newId('decision', repeatKey && `${params.id} ${repeatKey}`),
        reviewId: params.id,
        ...body,
        by: caller.name,
      },
      skipDuplicates: true,
    });
    const row = await prisma.review.findUniqueOrThrow({ where, include });
    this.bus.signal(`verdict:${row.jobId}`);
    return viewOf(row);
  }

  @Route('GET /v1/jobs/:id/reviews')
  ofJob(call: Call<'GET /v1/jobs/:id/reviews'>): Answer<'GET /v1/jobs/:id/reviews'> {
    return this.bus.until(
      `verdict:${call.params.id}`,
      () => this.standing(call.caller, call.params.id),
      ({ verdict, items }) => !!verdict && items.every(({ answer }) => answer),
      call,
    );
  }

  private async standing(caller: Caller, jobId: string): Promise<JobReviews> {
    const { counts, endedAt } = summaryOf(await this.jobs.find(caller, jobId));
    const orderBy = [{ position: 'asc' }, { seq: 'asc' }] as const;
    const items = (await this.db.prisma.review.findMany({ where: { jobId }, include, orderBy: [...orderBy] })).map(
      viewOf,
    );
    const cases = new Map<number, { position: number; name: string; verdict: Verdict }>();
    for (const { position, case: name, answer = 'open' } of items) {
      const verdict = worstOf([VERDICT_OF[answer], cases.get(position)?.verdict ?? 'passed']);
      cases.set(position, { position, name, verdict });
    }
    counts.unverified -= cases.size;
    for (const { verdict } of cases.values()) counts[verdict]++;
    return {
      verdict: endedAt ? VERDICTS.find((each) => counts[each] > 0) : undefined,
      cases: [...cases.values()],
      items,
    };
  }
}
