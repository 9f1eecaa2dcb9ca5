import { z } from 'zod';
import { Duration, Point } from '../basics';
import { Locator } from '../locator';
import { NoArgument, verb } from './verb';
import { WatchTime } from './visual';

/** In the order of the standard gamepad's buttons. */
// prettier-ignore
export const GAMEPAD_BUTTONS = [
  'A', 'B', 'X', 'Y', 'LB', 'RB', 'LT', 'RT', 'Back', 'Start', 'LS', 'RS', 'Up', 'Down', 'Left', 'Right', 'Home',
] as const;

const Keys = z.union([z.string().min(1), z.array(z.string().min(1)).min(1).max(10)]);
const tilt = z.number().min(-1).max(1).optional();
const Stick = z.strictObject({ x: tilt, y: tilt }).optional().describe('From -1 to 1; up is a negative y.');
const lasting = Duration.optional().describe('Let go after this long. A paused clock is advanced by as much.');

export const gameVerbs = {
  hold: verb({ hold: Keys, for: lasting }, { kind: 'act', summary: 'Hold keys down, for a time or until "letGo".' }),
  letGo: verb({ letGo: z.union([Keys, NoArgument]) }, { kind: 'act', summary: 'Let go of some held keys, or of all.' }),
  movePointer: verb(
    { movePointer: Point },
    { kind: 'act', summary: 'Move the pointer by a distance, as for a mouse look.' },
  ),
  gamepad: verb(
    {
      gamepad: z
        .strictObject({ buttons: z.array(z.enum(GAMEPAD_BUTTONS)).optional(), left: Stick, right: Stick })
        .nullable(),
      for: lasting,
    },
    { kind: 'act', summary: 'Set the buttons and sticks of a gamepad. What is not named is at rest.' },
  ),
  clock: verb(
    { clock: z.enum(['pause', 'resume']) },
    { kind: 'act', level: 'programmatic', summary: "Stop or restart the page's time, in later pages too." },
  ),
  advance: verb(
    { advance: z.int().min(1).max(36_000).describe('Frames, at 60 a second.') },
    { kind: 'act', level: 'programmatic', timeout: '30s', summary: 'Move a paused clock on, frame by frame.' },
  ),
  seed: verb(
    { seed: z.int32() },
    { kind: 'act', level: 'programmatic', summary: 'Make Math.random repeatable, in later pages too.' },
  ),
  frameRate: verb(
    {
      frameRate: z.strictObject({
        min: z.number().positive().describe('The least frames a second.'),
        maxFrame: Duration.optional().describe('The longest that one frame may take.'),
        for: WatchTime.optional().describe('How long to measure; 2s by default.'),
      }),
    },
    { kind: 'verify', level: 'dynamic_visual', timesDrawing: true, summary: 'Check how fast the page draws.' },
  ),
  rendered: verb(
    { rendered: z.union([NoArgument, Locator]) },
    {
      kind: 'verify',
      level: 'static_visual',
      summary: 'Check that a canvas is not blank and has not lost its context.',
    },
  ),
};
