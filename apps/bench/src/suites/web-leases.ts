import { listen } from '@paddock/testing/server';
import { findBrowser } from '@paddock/web';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, timed, type Suite } from '../measure';
import { todoMvc } from '../web/apps';
import { paddock, runServer, seleniumGrid, type Lender } from '../web/lenders';

const ROUNDS = 12;
/** Lets whatever the last borrowing set off end before the next is timed. */
const REST_MS = 800;
const WORK = {
  fresh: 'An isolated browser with the page loaded',
  handed: 'Hand-over of the only slot, to page loaded',
};

async function borrowTwice({ borrow }: Lender, url: string): Promise<Record<keyof typeof WORK, number>> {
  await sleep(REST_MS);
  const began = performance.now();
  const giveBack = await borrow(url);
  const fresh = performance.now() - began;
  const next = borrow(url);
  await sleep(REST_MS);
  const handed = await timed(() => Promise.all([giveBack(), next]));
  await next.then((giveBackToo) => giveBackToo());
  return { fresh, handed };
}

export const suite: Suite = async (report) => {
  const { url, close } = await listen(todoMvc.serve);
  const lenders: Lender[] = [];
  try {
    for (const start of [paddock, runServer, seleniumGrid]) lenders.push(await start(findBrowser()!));
    const times = new Map(lenders.map((lender) => [lender, [] as Awaited<ReturnType<typeof borrowTwice>>[]]));
    for (let round = 0; round <= ROUNDS; round++)
      for (const [lender, list] of times) list.push(await borrowTwice(lender, `${url}/`));

    const [own, playwright, selenium] = lenders as [Lender, Lender, Lender];
    const compare = (key: keyof typeof WORK, peer: Lender, ratio?: number): void => {
      const timeOf = (lender: Lender): number =>
        median(
          times
            .get(lender)!
            .slice(1)
            .map((time) => time[key]),
        );
      const goal = ratio === undefined ? undefined : { ratio };
      report({
        work: WORK[key],
        unit: 'ms',
        paddock: timeOf(own),
        peer: { name: peer.name, value: timeOf(peer) },
        goal,
      });
    };
    compare('fresh', playwright, 2.5);
    compare('fresh', selenium);
    compare('handed', playwright);
    compare('handed', selenium, 3);
  } finally {
    await Promise.allSettled([close(), ...lenders.map((lender) => lender.stop())]);
  }
};
