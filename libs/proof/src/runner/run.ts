import { clip, type Protocol, type StepOf, type StepOutput } from '@paddock/contracts';
import { Fault, unsupported, type Finished, type StepContext } from '@paddock/engine';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lent } from '../lent';
import type { Programs } from '../programs';
import { RunnerLog } from './log';
import { Outputs } from './outputs';
import { Results } from './results';

type Run = StepOf<'run'>;

const DRAIN_MS = 2_000;

/** Each endpoint under Paddock's name for it, and under the name that its usual client looks for. */
const VARIABLES: Record<Protocol, (url: string) => Record<string, string>> = {
  cdp: (url) => ({ PADDOCK_CDP_URL: url }),
  playwright: (url) => ({ PADDOCK_PLAYWRIGHT_URL: url, PW_TEST_CONNECT_WS_ENDPOINT: url }),
  webdriver: (url) => ({ PADDOCK_WEBDRIVER_URL: url, SELENIUM_REMOTE_URL: url }),
  adb: (address) => ({ PADDOCK_ADB_URL: address, ANDROID_SERIAL: address }),
};

async function variablesOf({ surface, progress }: StepContext, lent: Lent): Promise<Record<string, string>> {
  const { SHARD = '1', SHARDS = '1' } = lent.shard;
  const variables = { PADDOCK_SHARD: SHARD, PADDOCK_SHARDS: SHARDS };
  for (const protocol of lent.expose) {
    const url = surface.endpoints?.[protocol];
    if (!url) throw unsupported(`exposing ${protocol}`);
    Object.assign(variables, VARIABLES[protocol](url));
  }
  const page =
    surface.capabilities.properties?.includes('url') && (await progress.race(surface.property!('url', progress)));
  return typeof page === 'string' ? { ...variables, PADDOCK_PAGE_URL: page } : variables;
}

/** A failed test outweighs everything. Short of that, only whole reports of a command that succeeded can pass. */
function faultOf(step: Run, { tests, skipped, reports, doubt }: Results, failure?: string): Fault | undefined {
  const failed = tests.filter(({ verdict }) => verdict === 'failed');
  const ending = `The command ${failure ?? 'succeeded'}`;
  if (failed.length > 0) {
    const names = clip(failed.map(({ name }) => name).join('; '), 300);
    return new Fault('mismatch', `${failed.length} of ${tests.length} tests failed: ${names}`);
  }
  if (doubt) return doubt;
  if (reports === 0)
    return new Fault(
      'evidence_missing',
      `${ending}, and wrote no report that matches ${[step.junit].flat().join(' or ')}`,
    );
  if (!tests.some(({ verdict }) => verdict === 'passed'))
    return new Fault('nothing_checked', `${ending}, and its reports hold no test that ran`);
  if (failure) return new Fault('script_error', `${ending}, though its reports show no failure`);
  if (skipped.length > 0 && step.skipped === 'unverified')
    return new Fault('nothing_checked', `${skipped.length} of ${tests.length} tests were skipped`);
  return undefined;
}

/** Runs a user's own test runner against the leased device, and reads what it reports. */
export async function run(step: Run, context: StepContext, programs: Programs, lent: Lent): Promise<Finished> {
  const { progress } = context;
  await programs.layOut({ command: step.run, files: step.files });
  const variables = await variablesOf(context, lent);
  const outputs = new Outputs(programs.folder, context, lent);
  const [reports, others] = [[step.junit].flat(), [step.keep ?? []].flat()];
  const log = new RunnerLog(join(lent.scratch, `log-${context.index}`), lent);
  const over = new AbortController();
  const following: Promise<unknown>[] = [];

  async function execute(command: string[]): Promise<string | undefined> {
    progress.signal.throwIfAborted();
    log.write(`$ ${command.join(' ')}\n`);
    const { stdout, stderr, failure } = await programs.start({ command, env: step.env }, over.signal, variables);
    context.acted = true;
    for (const stream of [stdout, stderr]) {
      following.push(log.follow(stream).catch(() => {}));
      over.signal.addEventListener('abort', () => stream.destroy());
    }
    return progress.race(
      failure,
      () => new Fault('timeout', `${command[0]} did not end within ${progress.timeoutMs} ms`),
    );
  }

  let failure: string | undefined;
  let interruption: Fault | undefined;
  let hasBegun = false;
  try {
    for (const command of step.prepare ?? []) {
      const failed = await execute(command);
      if (failed) throw new Fault('launch_failed', `Preparing went wrong: ${clip(command.join(' '), 200)} ${failed}`);
    }
    await outputs.ignoreExisting([...reports, ...others]);
    hasBegun = true;
    failure = await execute(step.run);
  } catch (error) {
    interruption = Fault.from(error);
  }
  // Whatever it left running could still write to the reports, and holds the output open.
  await programs.end().catch((error: Error) => (interruption ??= new Fault('cleanup_failed', error.message)));
  await Promise.race([Promise.all(following), sleep(DRAIN_MS, undefined, { ref: false })]);
  over.abort();
  await Promise.all(following);
  await log.close();
  if (interruption?.code === 'worker_lost') throw interruption;
  await lent.keepFile({ kind: 'log', extension: 'txt', path: log.path, name: 'output' }, context.index);

  const results = new Results(step, outputs, context.target.recorder.redactor);
  if (hasBegun) {
    for (const path of await outputs.written(reports)) await results.read(path);
    for (const path of others.length > 0 ? await outputs.written(others) : [])
      await outputs
        .keep(path, 'file')
        .catch((error: unknown) => (results.doubt ??= Fault.from(error, 'evidence_missing')));
  }
  const { tests, skipped } = results;
  if (skipped.length > 0) {
    const note = clip(`Skipped, so not checked (${skipped.length}): ${skipped.join('; ')}`, 2_000);
    context.target.recorder.notes.add(note);
    await lent.log(`${note}\n`);
  }
  const output: StepOutput = { text: log.tail, tests };
  const earned = faultOf(step, results, failure);
  const fault = earned?.code === 'mismatch' ? earned : (interruption ?? earned);
  if (fault) throw new Fault(fault.code, fault.message, { output });
  return { observed: `${tests.length} passed`, output };
}
