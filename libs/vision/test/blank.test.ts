// A blank screen is steady and equals its own picture, so checks that hold on it prove nothing.
import { box, paint, paintedTarget } from './painted-surface';

/** It has no name, so no node is found that could vouch for the screen. */
const speck = { box: box(200, 150, 3, 3), fill: 'black' };
const UNVERIFIED = { verdict: 'unverified', code: 'nothing_checked' };
const screens = [
  ['a blank screen', [], {}, UNVERIFIED],
  ['a screen with a speck', [speck], {}, { verdict: 'passed' }],
  ['a screen whose speck is ignored', [speck], { ignore: [box(190, 140, 20, 20)] }, UNVERIFIED],
  ['a screen whose speck is not ignored', [speck], { ignore: [box(0, 0, 20, 20)] }, { verdict: 'passed' }],
  ['a blank part of a screen', [speck], { within: box(0, 0, 100, 100) }, UNVERIFIED],
];

afterEach(() => jest.restoreAllMocks());

test.each(screens)('a case whose only check is "matches", on %s', async (_, shapes, scope, conclusion) => {
  const target = paintedTarget(shapes);
  const { output } = await target.pass({ screenshot: 'before' }, { matches: { screenshot: 'before' }, ...scope });
  expect(output.warnings ?? []).toEqual(conclusion === UNVERIFIED ? [expect.stringMatching(/blank/)] : []);
  expect(target.conclude()).toMatchObject(conclusion);
});

test.each(screens)('a case whose only check is "flicker", on %s', async (_, shapes, scope, conclusion) => {
  const frame = { image: await paint(shapes), format: 'png', width: 400, height: 300, scale: 1 };
  // Time passes only with frames, so that a busy machine cannot leave gaps between them.
  let now = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  const stream = (add) => {
    const next = () => add({ ...frame, at: (now += 20) });
    for (let count = 0; count < 4; count++) next();
    const timer = setInterval(next, 20);
    return () => clearInterval(timer);
  };
  const target = paintedTarget(shapes, { surface: { stream } });
  await target.pass({ flicker: { for: '200ms' }, ...scope });
  expect(target.conclude()).toMatchObject(conclusion);
});
