import { z } from 'zod';
import { Evidence, ModelFinding } from '../report';
import { VERDICTS } from '../verdict';
import { listOf, pageQuery, waitQuery, type Routes } from './route';

const Answer = z.enum(['yes', 'no']);

export const Review = z
  .object({
    id: z.string(),
    job: z.string(),
    position: z.int().describe("The case's place in its job."),
    case: z.string(),
    step: z.int(),
    question: z.string(),
    evidence: z.array(Evidence),
    finding: ModelFinding.optional(),
    answer: Answer.optional().describe('That of the last decision.'),
    decisions: z.array(z.object({ answer: Answer, note: z.string().optional(), by: z.string(), at: z.string() })),
    createdAt: z.string(),
  })
  .meta({ id: 'Review' });
export type Review = z.infer<typeof Review>;

export const JobReviews = z
  .object({
    verdict: z
      .enum(VERDICTS)
      .optional()
      .describe("Once the job has ended: its verdict, with people's answers counted."),
    cases: z.array(z.object({ position: z.int(), name: z.string(), verdict: z.enum(VERDICTS) })),
    items: z.array(Review),
  })
  .meta({ id: 'JobReviews' });
export type JobReviews = z.infer<typeof JobReviews>;

export const reviewRoutes = {
  'GET /v1/reviews': {
    summary: 'List the questions that cases have put to a person, newest first.',
    access: 'watch',
    query: pageQuery.extend({ state: z.enum(['open', 'answered']).optional() }),
    response: listOf(Review),
  },
  'POST /v1/reviews/:id/decisions': {
    summary: "Answer, with a dashboard session's token. Earlier decisions and the report stay as they are.",
    access: 'run',
    body: z.strictObject({ answer: Answer, note: z.string().max(4_000).optional() }),
    status: 201,
    response: Review,
  },
  'GET /v1/jobs/:id/reviews': {
    summary: "Read a job's reviews and what their answers add up to, or wait until none is open.",
    access: 'watch',
    query: waitQuery,
    response: JobReviews,
  },
} as const satisfies Routes;
