// The measurement behind a worker's default number of slots.
import { startFarm } from '@paddock/testing/farm';
import { availableParallelism } from 'node:os';
import { sideBySide, type Suite } from '../measure';
import { slowNetwork, swaggerUi, todoMvc } from '../web/apps';
import { prepareContest } from '../web/contest';

const SLOTS_A_CORE = [1, 1.5, 2, 4];
const CASES_A_CORE = 12;

export const suite: Suite = async (report) => {
  const cores = availableParallelism();
  const cases = cores * CASES_A_CORE;
  for (const share of SLOTS_A_CORE) {
    const slots = Math.ceil(cores * share);
    const farm = await startFarm({ slots });
    try {
      for (const app of [todoMvc, slowNetwork, swaggerUi()]) {
        const contest = await prepareContest(app, cases);
        const { ms } = await sideBySide(1, { ms: () => contest.paddock(farm.env) });
        const work = `${cases} cases on ${app.name}, ${slots} slots on ${cores} cores`;
        report({ work, unit: 's', paddock: ms / 1_000 });
        report({ work: `${work}: the slowest step`, unit: 'ms', paddock: contest.slowestStepMs() });
        await contest.close();
      }
    } finally {
      await farm.stop();
    }
  }
};
