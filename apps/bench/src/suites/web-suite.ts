import { startFarm } from '@paddock/testing/farm';
import { sideBySide, timed, type Figure, type Suite } from '../measure';
import { cpuMs } from '../usage';
import { todoMvc } from '../web/apps';
import { AT_ONCE, prepareContest, REST_MS } from '../web/contest';

const CASES = 40;
const ROUNDS = 5;

const figure = (work: string, paddock: number, playwright: number, ratio: number): Figure => ({
  work: `${CASES} TodoMVC cases, ${work}`,
  unit: 's',
  paddock: paddock / 1_000,
  peer: { name: 'Playwright Test', value: playwright / 1_000 },
  goal: { ratio },
});

export const suite: Suite = async (report) => {
  const farm = await startFarm({ slots: AT_ONCE });
  const contest = await prepareContest(todoMvc, CASES);
  const race = (rounds: number, full: boolean): Promise<Record<'paddock' | 'playwright', number>> =>
    sideBySide(
      rounds,
      { paddock: () => contest.paddock(farm.env, full), playwright: () => contest.playwright(full) },
      REST_MS,
    );
  try {
    const plain = await race(ROUNDS, false);
    report(figure('through a running farm', plain.paddock, plain.playwright, 2));

    const before = cpuMs(farm.up.child.pid!);
    await contest.paddock(farm.env);
    const used = (cpuMs(farm.up.child.pid!) - before) / CASES;
    report({
      work: "CPU a case in the coordinator and worker, the driver's too",
      unit: 'ms',
      paddock: used,
      goal: { bound: 25 },
    });

    const full = await race(1, true);
    report(figure('with full evidence', full.paddock, full.playwright, 3));

    await farm.up.stop();
    const cold = await timed(() => contest.paddock({ PADDOCK_HOME: farm.home }));
    report(figure('starting the farm too', cold, plain.playwright, 1));
  } finally {
    await Promise.all([contest.close(), farm.stop()]);
  }
};
