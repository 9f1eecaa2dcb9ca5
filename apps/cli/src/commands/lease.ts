// An agent calls `lease step` again and again, so whatever only the other commands need is loaded when they run.
import { textOf } from '@paddock/client/api';
import { UsageError } from '@paddock/client/home';
import { allPages } from '@paddock/client/pages';
import { describeResult, hasPassed, sendSteps } from '@paddock/client/steps';
import type { Lease, LeaseRequest, Step } from '@paddock/contracts';
import type { Command } from 'commander';
import { demandOf, listed, port, withDemandOptions, type DemandOptions } from '../options';
import { print, table, warn } from '../output';
import { lastingApi, withFarm } from '../reach';
import { stopRequested } from '../signals';
import { stepsOf, targetsOf } from '../written';

function describeLease(lease: Lease): string {
  return [
    `${lease.id} ${lease.state}${lease.verdict ? `: ${lease.verdict}` : ''}${lease.code ? ` (${lease.code})` : ''}`,
    lease.reason,
    lease.waiting && `Waiting${lease.waiting.place ? ` in place ${lease.waiting.place}` : ''}: ${lease.waiting.detail}`,
    ...lease.targets.map(({ name, platform, device }) => `${name}: ${platform}${device ? ` on ${device}` : ''}`),
    ...Object.entries(lease.endpoints ?? {}).map(([protocol, url]) => `${protocol}: ${url}`),
    lease.state !== 'ended' && lease.expiresAt && `Expires at ${lease.expiresAt}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** A tunnel must outlast `acquire`, so a process of its own serves it, and ends with the lease. */
async function detachTunnel(id: string, ports: number[]): Promise<void> {
  const { spawn } = await import('node:child_process');
  const args = [process.argv[1]!, 'lease', 'tunnel', id, ports.join(',')];
  spawn(process.execPath, args, { detached: true, windowsHide: true, stdio: 'ignore' }).unref();
}

type AcquireOptions = DemandOptions & Pick<LeaseRequest, 'ttl' | 'expose'> & { wait?: string | false };

async function acquire(words: string[], options: AcquireOptions, command: Command): Promise<void> {
  const { requestLease, untilActive } = await import('@paddock/client/acquire');
  const { ttl, expose, tunnel, wait } = options;
  const request = { ...(await targetsOf(words)), ...demandOf(options), ttl, expose } as LeaseRequest;
  const api = lastingApi();
  let said: string | undefined;
  const settings = {
    wait: wait || undefined,
    signal: stopRequested(),
    onWarning: warn,
    onWaiting({ detail, place }: NonNullable<Lease['waiting']>): void {
      const line = `Waiting${place ? ` in place ${place}` : ''}: ${detail}`;
      if (line !== said) warn((said = line));
    },
  };
  let lease = await requestLease(api, request, settings);
  if (tunnel) await detachTunnel(lease.id, tunnel);
  if (wait !== false) lease = await untilActive(api, lease, settings);
  for (const [protocol, url] of Object.entries(lease.endpoints ?? {})) warn(`${protocol}: ${url}`);
  print(command, lease, lease.id);
}

async function writeNew(path: string, data: string | Uint8Array): Promise<void> {
  const [{ mkdir, writeFile }, { dirname }] = await Promise.all([import('node:fs/promises'), import('node:path')]);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, data, { mode: 0o600, flag: 'wx' });
  } catch (error) {
    throw new Error(`${path} was not written: ${(error as Error).message}`, { cause: error });
  }
}

function assertNew(path?: string): void {
  if (path !== undefined && process.getBuiltinModule('node:fs').existsSync(path))
    throw new UsageError(`${path} exists, and will not be overwritten`);
}

async function step(
  id: string,
  words: string[],
  options: { observe: boolean; image?: string },
  command: Command,
): Promise<void> {
  assertNew(options.image);
  const api = lastingApi();
  const written = words[0] === '-' ? [await textOf(process.stdin)] : words;
  const results = await sendSteps(api, id, (await stepsOf(written)) as Step[], { observe: options.observe });
  print(command, { results }, results.map(describeResult).join('\n'));
  const fault = results.find((result) => !hasPassed(result));
  if (fault) process.exitCode = fault.status === 'failed' ? 1 : 3;

  const image = results.findLast(({ output }) => output?.image)?.output?.image;
  if (image && options.image) {
    const { download } = await import('@paddock/client/reports');
    await writeNew(options.image, await download(api, image.sha256));
    warn(`The picture is in ${options.image}`);
  } else if (image) warn('The picture is in the report. To have it as a file, add --image FILE');
  else if (options.image) warn(`No step took a picture, so ${options.image} was not written`);
}

const examples = (...lines: string[]): string => ['\nExamples:', ...lines].join('\n  ');

export function register(program: Command): void {
  const lease = program.command('lease').description('hold a target, and drive it a step at a time');
  withDemandOptions(lease.command('acquire <target...>'))
    .summary("open a target, and print the lease's id")
    .description("Open a target: a URL, PLATFORM [FIELD=VALUE...], or JSON or YAML. Prints the lease's id.")
    .option('--ttl <duration>', 'how long it lasts unused; 5m by default')
    .option('--expose <protocol>', 'open it to cdp, playwright, webdriver or adb', listed(String))
    .option('--wait <duration>', 'give up after this long')
    .option('--no-wait', 'print the id at once, while it may still be waiting')
    .addHelpText(
      'after',
      examples(
        'paddock lease acquire http://localhost:3000',
        'paddock lease acquire web serve=dist browser=firefox',
        'paddock lease acquire terminal -- vim -u NONE',
        'paddock lease acquire android app=shop.apk',
      ),
    )
    .action(acquire);
  lease
    .command('step <id> <step...>')
    .summary('run steps')
    .description(
      'Run VERB [ARGUMENT] [OPTION=VALUE...], or steps in JSON or YAML, or with "-" those on standard input.',
    )
    .option('--image <file>', 'write the last picture taken to this new file')
    .option('--no-observe', 'do not say what an action changed on the screen')
    .addHelpText(
      'after',
      examples(
        'paddock lease step ID snapshot',
        "paddock lease step ID fill '{ label: Email }' with=ann@example.com",
        "paddock lease step ID '{ click: Save }' '{ expect: Saved }'",
      ),
    )
    .action(step);
  lease
    .command('list', { isDefault: true })
    .description('list the leases that have not ended')
    .action(async (_, command: Command) => {
      const api = lastingApi();
      const items = await allPages((after) => api.call('GET /v1/leases', { query: { after } }));
      const rows = items.map(({ id, state, targets, holder, name = '' }) => [
        ...[id, state, targets.map(({ platform }) => platform).join(', '), holder, name],
      ]);
      print(command, { items }, table(['ID', 'STATE', 'TARGETS', 'HOLDER', 'NAME'], rows));
    });
  lease
    .command('show <id>')
    .description('show a lease')
    .option('--wait <duration>', 'first wait this long for it to become active')
    .action(async (id: string, { wait }: { wait?: string }, command: Command) => {
      const shown = await lastingApi().call('GET /v1/leases/:id', { params: { id }, query: { wait } });
      print(command, shown, describeLease(shown));
    });
  lease
    .command('renew <id>')
    .description('renew a lease, as any step does')
    .option('--ttl <duration>', 'how long it lasts unused from now on')
    .action(async (id: string, { ttl }: { ttl?: string }, command: Command) => {
      const renewed = await lastingApi().call('POST /v1/leases/:id/renew', { params: { id }, body: { ttl } });
      print(command, renewed, describeLease(renewed));
    });
  lease
    .command('release <id>')
    .description('give the targets back')
    .action(async (id: string, _, command: Command) => {
      const released = await lastingApi().call('DELETE /v1/leases/:id', { params: { id } });
      print(command, released, describeLease(released));
    });
  lease
    .command('watch <id>')
    .description('print a link to the live view')
    .option('--control', 'let the viewer take over')
    .action(async (id: string, { control }: { control?: boolean }, command: Command) => {
      const link = await lastingApi().call('POST /v1/links', { body: { lease: id, control } });
      print(command, link, link.url);
    });
  lease
    .command('export <id>')
    .description('print the steps that passed as a case')
    .option('--out <file>', 'write it to this new file instead')
    .action(async (id: string, { out }: { out?: string }, command: Command) => {
      assertNew(out);
      const yaml = await withFarm(async (api) =>
        textOf((await api.raw('GET /v1/leases/:id/case.yaml', { params: { id } })).body),
      );
      if (out !== undefined) await writeNew(out, (await import('@paddock/client/exported-case')).exportedTo(out, yaml));
      print(command, { yaml }, out === undefined ? yaml.trimEnd() : `Wrote ${out}`);
    });
  lease
    .command('report <id>')
    .description("write a lease's report folder, and exit with its verdict's status")
    .option('--out <dir>', 'the folder for the report; paddock-report by default')
    .action(async (id: string, options: { out?: string }, command: Command) => {
      const { DEFAULT_REPORT_FOLDER, saveReport } = await import('@paddock/client/reports');
      const { ProgressView } = await import('../progress');
      const { out = DEFAULT_REPORT_FOLDER } = options;
      await withFarm(async (api) => {
        const report = await api.call('GET /v1/leases/:id/report.json', { params: { id } });
        await saveReport(api, report, out);
        new ProgressView(command).conclude(report, out);
      });
    });
  lease
    .command('tunnel <id>')
    .argument('<ports>', 'the ports that the lease asked for', (text) => listed(port)(text))
    .description("serve a lease's tunnel until it ends; `acquire --tunnel` starts this by itself")
    .action(async (id: string, ports: number[]) => {
      const { openTunnel } = await import('@paddock/client/tunnel');
      const tunnel = await openTunnel(lastingApi(), 'leases', id, ports);
      await tunnel.ended;
    });
}
