// What a case file and paddock.yaml may hold beyond a case that is ready to run.
import { z } from 'zod';
import { PRIORITIES } from '../api/demand';
import { Name, Viewport } from '../basics';
import { Case } from '../case';
import { Effects } from '../criteria';
import { commonOptions, Step } from '../steps';
import { Platform, Target } from '../targets';
import { LIMITS } from '../units';

const axis = <Item extends z.ZodType>(item: Item) => z.array(item).min(1).max(LIMITS.casesInJob);
const Fields = z.record(z.string(), z.unknown());
const Values = z.record(Name, z.unknown());
export const Rows = axis(Values);

/** The `device` that stands for each one that matches. The coordinator expands it, since it alone knows them. */
export const EVERY_DEVICE = 'every';

export const Matrix = z
  .strictObject({
    target: axis(Fields).describe('Whole targets, or some of their fields.'),
    platform: axis(Platform),
    os: axis(z.string()),
    version: axis(z.string()),
    pool: axis(z.string()),
    device: z.union([z.literal(EVERY_DEVICE), axis(z.string())]),
    viewport: axis(Viewport),
    data: z.union([z.string(), Rows]).describe('Rows of values for ${NAME}, or a CSV, YAML or JSON file of them.'),
  })
  .partial()
  .describe('The case runs once for each combination.');

export const Use = z.strictObject({
  use: z.string().min(1).describe("A flow's name, or the path of its file."),
  with: Values.optional().describe("The flow's parameters."),
  target: z.string().optional().describe('Which of several targets, for the steps that name none.'),
  covers: commonOptions.covers.describe("Criteria that the flow's checks prove together."),
});

/** Steps and targets may still lack parts, so they are checked once a case is whole. An editor can check them sooner. */
function writtenSchemas(step: z.ZodType, target: z.ZodType) {
  const steps = z.array(step).max(LIMITS.stepsInCase);
  const Flow = z.strictObject({
    $schema: z.string().optional(),
    description: z.string().optional(),
    tags: z.array(z.string()).optional(),
    platforms: z.array(Platform).min(1).optional().describe('A case on another platform is refused.'),
    capabilities: z.array(z.string()).optional().describe('What it needs of the target and the farm.'),
    effects: Effects.optional().describe('External and sensitive ones become those of the case.'),
    parameters: Values.optional().describe('Each with its default. One without must be given.'),
    steps: steps.min(1),
  });
  const shared = {
    target: target.optional(),
    matrix: Matrix.optional(),
    flows: z.record(z.string(), Flow).optional(),
    setup: steps.optional().describe('Runs before the steps.'),
    teardown: steps.optional().describe('Runs after the steps, whatever happened.'),
    interrupts: z.array(z.looseObject({ steps })).optional(),
  };
  const caseShape = {
    ...shared,
    steps: steps.min(1),
    shared: z
      .boolean()
      .optional()
      .describe("false leaves out paddock.yaml's target, matrix, setup, teardown and interrupts."),
  };
  const ProjectFile = z.strictObject({
    $schema: z.string().optional(),
    ...shared,
    timeout: Case.shape.timeout,
    env: z.record(Name, z.string()).optional().describe('Values for ${NAME}, unless --env gives them.'),
    cases: z.array(z.string()).min(1).optional().describe('The files and folders to run when none is named.'),
    secrets: z.array(Name).optional().describe('Read from the environment, as with --secret.'),
    out: z.string().optional(),
    retries: z.int().min(0).max(LIMITS.retries).optional(),
    evidence: z.enum(['default', 'full']).optional(),
    priority: z.enum(PRIORITIES).optional(),
    tunnel: z.array(z.int().min(1).max(65_535)).optional(),
    failFast: z.boolean().optional(),
    failOnFlaky: z.boolean().optional(),
  });
  return { Flow, ProjectFile, caseShape };
}

const outline = writtenSchemas(z.unknown(), Fields);
const anything = Object.fromEntries(Object.keys(Case.shape).map((key) => [key, z.unknown().optional()]));
export const CaseOutline = z.strictObject({ ...anything, ...outline.caseShape });
export const { Flow, ProjectFile } = outline;
export type ProjectFile = z.infer<typeof ProjectFile>;

const full = writtenSchemas(z.union([Step, Use]), z.union([Target, z.looseObject({ platform: z.never().optional() })]));
/** For editors, by the kind of file. */
export const FILE_SCHEMAS = {
  case: z.strictObject({ ...Case.shape, ...full.caseShape }).meta({ id: 'WrittenCase', title: 'Paddock case' }),
  flow: full.Flow,
  project: full.ProjectFile,
};

/** A case as it is written, before its matrix and flows are expanded. */
export type WrittenCase = Omit<Case, 'steps' | 'target'> & {
  target?: Partial<Target>;
  steps: (Step | z.infer<typeof Use>)[];
  setup?: WrittenCase['steps'];
  matrix?: z.infer<typeof Matrix>;
  flows?: Record<string, z.infer<typeof Flow>>;
};
