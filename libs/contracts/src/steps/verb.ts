import { z } from 'zod';
import { Duration, Name, Pattern } from '../basics';

/** How directly a step saw the interface, weakest first. */
export const LEVELS = ['programmatic', 'structured', 'static_visual', 'dynamic_visual'] as const;
export type Level = (typeof LEVELS)[number];

export const StepId = z
  .string()
  .regex(/^[\p{L}\p{N}_.-]{1,100}$/u, 'expected a name of letters, digits, "_", "." and "-"');

export const commonOptions = {
  target: z.string().optional().describe('Which of several targets.'),
  timeout: Duration.optional(),
  optional: z.boolean().optional().describe('Skip the step if its node is absent.'),
  save: Name.optional().describe('Keep the text that the step read, as ${NAME}.'),
  extract: Pattern.optional().describe('Keep only the first group of this pattern, or its whole match.'),
  note: z.string().optional().describe('Shown in place of the step in reports.'),
  id: StepId.optional().describe("Lets an agent's trace name the step."),
  covers: z
    .union([StepId, z.array(StepId)])
    .optional()
    .describe("The case's criteria that this check proves."),
};

export interface Verb<Schema extends z.ZodObject = z.ZodObject> {
  /** `act` may change the application, `look` only reads, and `verify` can make a case pass. */
  kind: 'act' | 'look' | 'verify';
  /** A check that operates the target as it goes, so only a holder in control may run it. */
  acts?: boolean;
  summary: string;
  level?: Level;
  /** The step's time limit when it names none, where the usual one is too short. */
  timeout?: string;
  schema: Schema;
  /** The local files that a step names. */
  files?(step: z.infer<Schema>): string[];
  /** Whether a step runs code on the worker's host, which needs a permission. */
  runsCode?(step: z.infer<Schema>): boolean;
  /** Its figures include the time that drawing takes. */
  timesDrawing?: boolean;
}

type StepSchema<Shape extends z.ZodRawShape> = z.ZodObject<Shape & typeof commonOptions, z.core.$strict>;

/** Declares a verb. `shape` holds the verb's own key and the options beside it; no option may be named like a verb. */
export function verb<Shape extends z.ZodRawShape>(
  shape: Shape,
  {
    rule,
    ...about
  }: Omit<Verb<StepSchema<Shape>>, 'schema'> & {
    /** What is wrong with a step whose fields are each valid, if anything. */
    rule?(step: z.infer<StepSchema<Shape>>): string | false | undefined;
  },
): Verb<StepSchema<Shape>> {
  const schema = z.strictObject({ ...shape, ...commonOptions }).describe(about.summary) as unknown as StepSchema<Shape>;
  if (!rule) return { ...about, schema };
  return {
    ...about,
    schema: schema.check((context) => {
      const message = context.issues.length === 0 && rule(context.value);
      if (message) context.issues.push({ code: 'custom', input: context.value, message });
    }),
  };
}

/** The argument of a verb that needs none: `back: {}`, `back: true` or a bare `back:`. */
export const NoArgument = z.union([z.strictObject({}), z.literal(true), z.null()]);
