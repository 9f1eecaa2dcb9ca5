import { z } from 'zod';
import { Duration, Files } from './basics';
import { criteriaShape, Effects, isGated, nameComplaints, phasedSteps, type Phases } from './criteria';
import { Locator } from './locator';
import { Step, verbOf, VERBS } from './steps';
import { suggestion } from './suggest';
import { Platform, PLATFORMS, Protocol, Target } from './targets';
import { LIMITS } from './units';

/** The name that a lone `target` goes by. */
export const MAIN_TARGET = 'main';

export const Steps = z.array(Step).min(1).max(LIMITS.stepsInCase);

export const Interrupt = z.strictObject({ when: Locator, steps: Steps, target: z.string().optional() });
export type Interrupt = z.infer<typeof Interrupt>;

export const targetsShape = {
  target: Target.optional(),
  targets: z
    .record(z.string().regex(/^[\p{L}\p{N}_-]+$/u), Target)
    .refine((targets) => {
      const count = Object.keys(targets).length;
      return count >= 1 && count <= LIMITS.targetsInCase;
    }, `expected 1 to ${LIMITS.targetsInCase} targets`)
    .optional(),
};
export interface HasTargets {
  target?: Target;
  targets?: Record<string, Target>;
}
export const hasOneKindOfTarget = ({ target, targets }: HasTargets): boolean => !target !== !targets;
export const NEEDS_TARGET = 'give either "target" or "targets"';

export const targetsOf = ({ target, targets }: HasTargets): Record<string, Target> =>
  targets ?? { [MAIN_TARGET]: target! };

/** What is wrong with a step's choice among targets, if anything. */
export function targetComplaint(chosen: string | undefined, names: string[]): string | undefined {
  if (chosen === undefined) return names.length > 1 ? `say which "target": ${names.join(' or ')}` : undefined;
  return names.includes(chosen) ? undefined : `unknown target "${chosen}"${suggestion(chosen, names)}`;
}

export const Case = z
  .strictObject({
    $schema: z.string().optional(),
    name: z.string().min(1).max(1_000),
    id: z
      .string()
      .min(1)
      .max(2_000)
      .optional()
      .describe("Keys history and baselines; by default the case's path and name."),
    tags: z.array(z.string()).optional(),
    ...targetsShape,
    timeout: Duration.optional().describe('For the whole case.'),
    effects: Effects.optional(),
    ...criteriaShape,
    rerun: z.literal('never').optional().describe('Never run the case again once it may have acted.'),
    lock: z.string().min(1).max(200).optional().describe('Cases of a project that name the same lock never overlap.'),
    video: z.boolean().optional().describe('Keep a video of each target.'),
    expose: z
      .union([Protocol, z.array(Protocol)])
      .optional()
      .describe('How a `run` step reaches the device.'),
    shards: z
      .int()
      .min(1)
      .max(LIMITS.shards)
      .optional()
      .describe('Run it this many times, with ${SHARD} of ${SHARDS}.'),
    shard: z
      .strictObject({ index: z.int().min(1), count: z.int().min(1) })
      .optional()
      .describe('Filled in by the farm.'),
    interrupts: z.array(Interrupt).max(20).optional(),
    steps: Steps,
    files: Files.optional().describe('Filled in by the client: the uploaded files that the case names.'),
    uses: z
      .array(z.strictObject({ flow: z.string().max(300), platform: Platform }))
      .optional()
      .describe("Filled in by the client: the catalog's flows among its steps."),
    source: z.strictObject({ file: z.string(), line: z.int() }).optional().describe('Filled in by the client.'),
  })
  .refine(hasOneKindOfTarget, NEEDS_TARGET)
  .check(({ value, issues }) => {
    if (issues.length > 0) return;
    const names = Object.keys(targetsOf(value));
    const interrupts = (value.interrupts ?? []).map((step, index) => ({ step, path: ['interrupts', index] }));
    for (const { step, path } of [...phasedSteps(value), ...interrupts]) {
      const message = targetComplaint(step.target, names);
      if (message) issues.push({ code: 'custom', input: step.target, message, path: [...path, 'target'] });
    }
    if (value.expose && (value.targets || !hasRunner(value)))
      issues.push({
        code: 'custom',
        input: value,
        message: 'needs a single "target" and a "run" step',
        path: ['expose'],
      });
    for (const complaint of nameComplaints(value)) issues.push({ code: 'custom', input: value, ...complaint });
  })
  .meta({ id: 'Case', title: 'Paddock case' });
export type Case = z.infer<typeof Case>;

/** What a case, or a lease with the steps sent to it, asks the farm to do. */
export interface Work extends HasTargets, Phases {
  steps?: Step[];
  interrupts?: Interrupt[];
}

const allSteps = (work: Work): Step[] => [
  ...phasedSteps(work).map(({ step }) => step),
  ...(work.interrupts ?? []).flatMap(({ steps }) => steps),
];
const allTargets = (work: Work): Target[] => (work.target || work.targets ? Object.values(targetsOf(work)) : []);

function imagesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, field]) =>
    key === 'image' && typeof field === 'string' ? [field] : key === 'equals' ? [] : imagesIn(field),
  );
}

/** The local files and folders that must be uploaded first. */
export function filesNamedBy(work: Work): string[] {
  return [
    ...new Set([
      ...allTargets(work).flatMap((target) => PLATFORMS[target.platform].files?.(target) ?? []),
      ...allSteps(work).flatMap((step) => [...(VERBS[verbOf(step)].files?.(step) ?? []), ...imagesIn(step)]),
    ]),
  ];
}

export const exposedBy = ({ expose = [] }: { expose?: Protocol | Protocol[] }): Protocol[] => [expose].flat();

export const hasRunner = (work: Work): boolean => allSteps(work).some((step) => 'run' in step);

export const timesDrawing = (work: Work): boolean => allSteps(work).some((step) => VERBS[verbOf(step)].timesDrawing);

export function runsCode(work: Work): boolean {
  return (
    allTargets(work).some((target) => PLATFORMS[target.platform].runsCode?.(target)) ||
    allSteps(work).some((step) => VERBS[verbOf(step)].runsCode?.(step))
  );
}

/** Whether a case that may already have acted can safely run once more. */
export const mayRepeat = ({ rerun, effects }: Case): boolean => rerun !== 'never' && !isGated(effects);
