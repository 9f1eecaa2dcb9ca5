import { gather, toMs, type StepOf } from '@paddock/contracts';
import type { Finished, StepContext } from '@paddock/engine';
import { showsNothing } from '../checks/blank';
import { judgeFlicker } from '../checks/flicker';
import { crop, toPixels, whole } from '../picture';
import { afresh, focusedField, keepStrip, record } from './camera';
import { conclude, namerFor } from './report';
import { boxesOf, boxOfScope } from './scope';

const LOOKS = 6;

export async function flicker(step: StepOf<'flicker'>, context: StepContext): Promise<Finished> {
  const options = gather(step.flicker, step);
  const watchMs = toMs(options.for ?? '2s');
  const scope = await context.poll(() => boxOfScope(options, context));
  const masks = await context.poll(() => boxesOf(options.ignore, context));
  const recording = await record(context, (camera) => camera.watch(watchMs));

  const after = afresh(context);
  masks.push(...(await boxesOf(options.ignore, after)));
  const field = focusedField(await after.tree().catch(() => undefined));
  // What flickers may be missing from the tree half of the time.
  const name = namerFor(after, LOOKS);
  const finding = await judgeFlicker(recording, { scope, masks, field, name, signal: context.progress.signal });
  const last = whole(recording.frames.at(-1)!);
  const watched = scope && toPixels(scope, last) ? await crop(last, scope) : last;
  const absence = await showsNothing(watched, masks, context.progress.signal);
  return { ...conclude(finding, 'no flicker', await keepStrip(finding, context)), absence };
}
