import type { Box, StepOf } from '@paddock/contracts';
import { Fault, NotYet, viewOf, type Finished, type StepContext, type UiNode } from '@paddock/engine';
import type { Album, Shot } from '../album';
import { showsNothing } from '../checks/blank';
import { comparePictures, type CompareOptions } from '../checks/compare';
import { boxOf, crop, pictureOf, readPicture, type Picture } from '../picture';
import { conclude, namerFor, show } from './report';
import { boxesOf, boxOfScope, takePicture, type Taken } from './scope';
import { BLANK } from './screenshot';

type Step = StepOf<'matches'>;
type Look = Taken & { box?: Box; masks: Box[] };
const SETTLE_MS = 100;
const RESTLESS = {
  nextLevel: 'dynamic_visual',
  hint: 'The screen was still changing. Leave what moves out with "ignore", and check it with "flicker" or "motion".',
} as const;

/** What the screen is held against. */
interface Reference {
  title: string;
  picture: Picture;
  /** Offers the actual picture in its place, and says how to approve that. */
  propose?(sha256: string): Promise<string>;
}

class Matcher {
  constructor(
    private readonly step: Step,
    private readonly context: StepContext,
  ) {}

  /** One look. A named screenshot sets the part and the scale, unless the step names a part of its own. */
  async look(like?: Picture, earlier?: UiNode): Promise<Look> {
    const { step, context } = this;
    const box = (await boxOfScope(step, context)) ?? (like && boxOf(like));
    const taken = await takePicture(context, box, like?.scale);
    return { ...taken, box, masks: await boxesOf(step.ignore, context, earlier) };
  }

  compare(expected: Picture, { picture, masks }: Look, more?: CompareOptions): ReturnType<typeof comparePictures> {
    const { threshold, tolerance } = this.step;
    const { signal } = this.context.progress;
    return comparePictures(expected, picture, { masks, threshold, tolerance, signal, ...more });
  }

  /** Looks until `isDone` says so or time is up, and returns the last look. */
  async lookUntil(first: Look, isDone: (look: Look) => Promise<boolean>, shot?: Shot): Promise<Look> {
    const { context } = this;
    let last: Look | undefined;
    return context
      .poll(async () => {
        const look = (last = last ? await this.look(shot?.picture, shot?.tree) : first);
        if (await isDone(look)) return look;
        throw new Differs(look);
      })
      .catch((error: unknown) => (error instanceof Differs ? error.look : Promise.reject(error)));
  }

  /** A picture to propose should not be one from the middle of a transition. */
  async settled(first: Look): Promise<Look> {
    let previous: Look | undefined;
    return this.lookUntil(first, async (look) => {
      const isStill = !!previous && (await this.compare(previous.picture, look)).code !== 'mismatch';
      previous = look;
      if (!isStill) await this.context.progress.sleep(SETTLE_MS);
      return isStill;
    });
  }

  async holdAgainst({ title, picture: expected, propose }: Reference, first: Look, shot?: Shot): Promise<Finished> {
    const { context } = this;
    let latest: { look: Look; finding: Awaited<ReturnType<typeof comparePictures>> } | undefined;
    let isRestless = false;
    const look = await this.lookUntil(
      first,
      async (look) => {
        const isRepeat =
          latest &&
          Buffer.compare(latest.look.picture.image, look.picture.image) === 0 &&
          JSON.stringify(latest.look.masks) === JSON.stringify(look.masks);
        isRestless = !!latest && !isRepeat;
        if (!isRepeat) latest = { look, finding: await this.compare(expected, look) };
        return latest!.finding.code !== 'mismatch';
      },
      shot,
    );
    const actual = show(context, 'actual', look.picture, title);
    const absence = await showsNothing(look.picture, look.masks, context.progress.signal);
    const warnings = [
      look.box && viewOf(look.box, look.screen) !== 'in view' && 'Only the part that is on the screen was compared.',
      absence && BLANK,
    ].filter((warning) => typeof warning === 'string');
    const more = { warnings };
    const wanted = `no change from ${title}`;
    if (latest!.finding.code !== 'mismatch') return { ...conclude(latest!.finding, wanted, more), absence };

    const finding = await this.compare(expected, look, { draw: true, name: namerFor(context) });
    show(context, 'baseline', expected, title);
    const image = show(context, 'diff', finding.picture!, title);
    const advice = isRestless ? RESTLESS : { hint: await propose?.(actual.sha256) };
    return conclude({ ...finding, ...advice }, wanted, { ...more, image });
  }
}

class Differs extends NotYet {
  constructor(readonly look: Look) {
    super('mismatch', 'The picture still differs');
  }
}

async function matchBaseline(name: string, matcher: Matcher, context: StepContext, album: Album): Promise<Finished> {
  const { baselines } = context.target.services;
  const first = await context.poll(() => matcher.look());
  const { screen, drawnAt } = first;
  const key = drawnAt === 1 ? name : `${name}@${Number(drawnAt.toFixed(3))}x`;
  const propose = async (sha256: string): Promise<string> => {
    if (!baselines) return 'Baselines belong to cases. In a lease, compare with a named screenshot or a file.';
    await baselines.propose(key, screen, sha256);
    return 'If the actual picture is right, approve it with "paddock baselines approve" or in the dashboard.';
  };
  const approved = await baselines?.approved(key, screen);
  if (approved) {
    const title = `baseline "${name}", revision ${approved.revision}`;
    return matcher.holdAgainst({ title, picture: await pictureOf(approved.image, title), propose }, first);
  }
  const image = show(context, 'actual', (await matcher.settled(first)).picture, name);
  const other = album.has(name) ? ` To compare with the screenshot of that name: matches: { screenshot: ${name} }` : '';
  throw new Fault('no_baseline', `No baseline "${name}" is approved for this case, platform and viewport`, {
    hint: (await propose(image.sha256)) + other,
    output: { image },
  });
}

export async function matches(step: Step, context: StepContext, album: Album): Promise<Finished> {
  const matcher = new Matcher(step, context);
  if (typeof step.matches === 'string') return matchBaseline(step.matches, matcher, context, album);

  const { file, screenshot } = step.matches;
  if (file !== undefined) {
    const picture = await readPicture((await context.target.services.file(file)).path, file);
    return matcher.holdAgainst({ title: file, picture }, await context.poll(() => matcher.look()));
  }
  const shot = album.get(screenshot!);
  const title = `screenshot "${screenshot}"`;
  const first = await context.poll(() => matcher.look(shot.picture, shot.tree));
  const { screen } = first;
  if (screen.width !== shot.screen.width || screen.height !== shot.screen.height) {
    const [expected, observed] = [shot.screen, screen].map(({ width, height }) => `${width}x${height}`);
    throw new Fault('mismatch', `The screen's size changed from ${expected} to ${observed}`, { expected, observed });
  }
  const picture = (step.within ?? step.region) ? await crop(shot.picture, first.box!) : shot.picture;
  return matcher.holdAgainst({ title, picture }, first, shot);
}
