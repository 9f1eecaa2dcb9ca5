import { counterCase, SharedFarm, simulatedTarget } from '@paddock/simulation';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, type Suite } from '../measure';
import { residentMb } from '../usage';

const MINUTES = 20;
const SAMPLES_A_MINUTE = 6;

/** Compares the median memory of minutes 5 to 10, when all is warm, with that of the last five. */
export const suite: Suite = async (report) => {
  const farm = await SharedFarm.start();
  try {
    const worker = await farm.addWorker({ name: 'soak', slots: 200 }, { journal: false });
    // Prisma loads 30 MB on its first query. Nothing here makes one until retention first runs, in the tenth minute.
    await farm.api.call('GET /v1/projects');
    const services = [farm.coordinators[0]!, worker];
    const samples: number[][] = [];
    let done = 0;
    const keepBusy = async (work: () => Promise<unknown>): Promise<void> => {
      while (samples.length < MINUTES * SAMPLES_A_MINUTE) await work();
    };
    const job = async (): Promise<void> => {
      const cases = Array.from({ length: 90 }, (_, index) =>
        counterCase(`soak ${index}`, { clicks: 3, clickMs: 1_000 }),
      );
      for await (const { type } of farm.api.jobEvents(await farm.submit({ cases }))) if (type === 'case') done++;
    };
    const lease = async (): Promise<void> => {
      const params = await farm.lease({ target: simulatedTarget({ clickMs: 200 }) });
      await farm.api.call('POST /v1/leases/:id/steps', { params, body: { steps: [{ click: 'Add' }] } });
      await farm.release(params);
    };
    const sample = async (): Promise<void> => {
      await sleep(60_000 / SAMPLES_A_MINUTE);
      samples.push(services.map(({ pid }) => residentMb(pid)));
    };
    await Promise.all([job, job, lease, sample].map(keepBusy));
    ['Coordinator', 'Worker'].forEach((name, index) => {
      const from = (minute: number): number =>
        median(samples.slice(minute * SAMPLES_A_MINUTE, (minute + 5) * SAMPLES_A_MINUTE).map((each) => each[index]!));
      const peer = { name: 'minutes 5 to 10', value: from(5) };
      report({
        work: `${name} after ${MINUTES} minutes and ${done} cases`,
        unit: 'MB',
        paddock: from(MINUTES - 5),
        peer,
        goal: { ratio: 0.9 },
      });
    });
  } finally {
    await farm.stop();
  }
};
