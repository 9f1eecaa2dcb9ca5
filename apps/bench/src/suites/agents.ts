import { packageFile } from '@paddock/system';
import { startFarm } from '@paddock/testing/farm';
import { listen } from '@paddock/testing/server';
import { findBrowser } from '@paddock/web';
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import sirv from 'sirv';
import { largePage } from '../large-page';
import { agentBrowser, paddock, playwrightMcp, type Contender } from '../mcp-contenders';
import { median, timed, type Figure, type Suite } from '../measure';

type Report = (figure: Figure) => void;
const ROUNDS = 12;
/** Lets whatever the last contender set off end before the next is timed. */
const REST_MS = 300;

/** TodoMVC starts with a todo, so that there is one to tick. */
const SEED = `<script>localStorage['todos-vanillajs'] = '{"todos":[{"id":1,"title":"Milk"}]}'; location = '/'</script>`;

/** Every second click makes `result` appear, and the next takes it away again. */
const PAGES = {
  small: { path: '/seed', ready: 'Milk', control: /checkbox/, result: 'Clear completed' },
  large: { path: '/large', ready: '/things/34', control: /button "GET \/things\W*0 /i, result: 'Try it out' },
};

const bestOf = (values: Map<Contender, number>): Figure['peer'] =>
  [...values]
    .slice(1)
    .map(([{ name }, value]) => ({ name, value }))
    .sort((a, b) => a.value - b.value)[0];

async function clickAndSee(all: Contender[], site: string, size: keyof typeof PAGES, report: Report): Promise<void> {
  const { path, ready, control, result } = PAGES[size];
  const runs = [];
  for (const contender of all) {
    const tree = await contender.open(site + path, ready);
    const ref = /[[ =]((?:f\d+)?e\d+)[\],]/.exec(tree.split('\n').findLast((line) => control.test(line)) ?? '')?.[1];
    assert.ok(ref, `${contender.name} shows no ${control} in:\n${tree.slice(0, 3_000)}`);
    runs.push({ contender, ref, times: [] as number[], bytes: [] as number[], shown: 0 });
  }
  for (let round = 0; round < ROUNDS + 2; round++) {
    for (const run of runs) {
      let answer = '';
      await sleep(REST_MS);
      const ms = await timed(async () => (answer = await run.contender.click(run.ref)));
      if (round < 2) continue;
      run.times.push(ms);
      run.bytes.push(Buffer.byteLength(answer));
      if (round % 2 === 0 && answer.includes(result)) run.shown++;
    }
  }
  // A peer that answers too early to show the result is timed all the same, which can only favour it.
  assert.equal(runs[0]!.shown, ROUNDS / 2, "Paddock's answers did not all show the click's result");
  const times = new Map(runs.map((run) => [run.contender, median(run.times)]));
  const kilobytes = new Map(runs.map((run) => [run.contender, Math.max(...run.bytes) / 1_000]));
  const [own] = all as [Contender];
  report({
    work: `Click, then see, ${size} page`,
    unit: 'ms',
    paddock: times.get(own)!,
    peer: bestOf(times),
    goal: { ratio: 2 },
  });
  report({
    work: `Text returned, ${size} page`,
    unit: 'KB',
    paddock: kilobytes.get(own)!,
    peer: bestOf(kilobytes),
    goal: { bound: 4 },
  });
}

export const suite: Suite = async (report) => {
  const own: Record<string, string> = { '/seed': SEED, '/large': await largePage() };
  const todo = sirv(packageFile('node_modules/todomvc/examples/vanillajs'));
  const { url: site, close } = await listen((request, response) =>
    request.url! in own
      ? response.setHeader('content-type', 'text/html').end(own[request.url!])
      : todo(request, response),
  );
  const browser = findBrowser()!;
  const farm = await startFarm({ slots: 1 });
  const all: Contender[] = [];
  try {
    all.push(await paddock(farm));
    for (const start of [agentBrowser, playwrightMcp]) all.push(await start(farm.folder, browser));
    const sizes = new Map(all.map((contender) => [contender, contender.definitionBytes / 1_000]));
    report({
      work: 'MCP tool definitions',
      unit: 'KB',
      paddock: sizes.get(all[0]!)!,
      peer: bestOf(sizes),
      goal: { bound: 10 },
    });
    for (const size of ['small', 'large'] as const) await clickAndSee(all, site, size, report);
  } finally {
    await Promise.allSettled(all.map((contender) => contender.close()));
    close();
    await farm.stop();
  }
};
