import { startFarm } from '@paddock/testing/farm';
import { sideBySide, type Suite } from '../measure';
import { longTable, slowNetwork, swaggerUi } from '../web/apps';
import { AT_ONCE, prepareContest, REST_MS } from '../web/contest';

const CASES = 12;

export const suite: Suite = async (report) => {
  const farm = await startFarm({ slots: AT_ONCE });
  try {
    for (const app of [swaggerUi(), longTable, slowNetwork]) {
      const { paddock, playwright, close } = await prepareContest(app, CASES);
      const times = await sideBySide(1, { paddock: () => paddock(farm.env), playwright }, REST_MS).finally(close);
      report({
        work: `${CASES} cases on ${app.name}`,
        unit: 's',
        paddock: times.paddock / 1_000,
        peer: { name: 'Playwright Test', value: times.playwright / 1_000 },
        goal: { ratio: 2 },
      });
    }
  } finally {
    await farm.stop();
  }
};
