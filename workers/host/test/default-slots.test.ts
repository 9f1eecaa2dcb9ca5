import { defaultSlots } from '../src/default-slots';

test.each([
  [1, 1, 2],
  [2, 16, 3],
  [8, 32, 12],
  [8, 4, 4],
  [64, 256, 16],
])('%i cores and %i GB make %i slots', (cores, gigabytes, slots) => {
  expect(defaultSlots(cores, gigabytes * 2 ** 30)).toBe(slots);
});
