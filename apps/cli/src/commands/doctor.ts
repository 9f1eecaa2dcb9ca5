import { homeFolder } from '@paddock/client/home';
import type { Platform } from '@paddock/contracts';
import type { Finding } from '@paddock/engine';
import type { Command } from 'commander';
import { listed } from '../options';
import { print, wantsJson, warn } from '../output';
import { CONFIG_HELP, platformNamed, readWorkerSettings } from '../worker-settings';

interface Options {
  fix?: boolean;
  yes?: boolean;
  quiet?: boolean;
  project?: string;
  config?: string;
  conformance?: true | Platform[];
}

const describe = (findings: Finding[]): string =>
  findings
    .map(
      ({ ok, subject, detail, fix }) =>
        `${ok ? 'ok ' : 'NO '} ${subject}: ${detail}${!ok && fix ? `\n    ${fix}` : ''}`,
    )
    .join('\n');

/** `needed` decides the exit status. A platform that this machine lacks does not. */
async function examine({
  fix,
  yes = false,
  quiet,
  project,
  config,
}: Options): Promise<Record<'needed' | 'others', Finding[]>> {
  if (project !== undefined)
    return { needed: await (await import('@paddock/miniprogram')).diagnoseProject(project), others: [] };
  const { diagnoseEssentials, diagnoseNamedFarm, installable } = await import('../setup/essentials');
  if (fix) await (await import('../setup/install')).install(installable(), yes);
  const farm = await diagnoseNamedFarm();
  const essentials = diagnoseEssentials();
  const platforms = quiet
    ? []
    : await (await import('@paddock/host')).diagnose(readWorkerSettings(homeFolder(), config));
  const others = platforms.filter(({ subject }) => !essentials.some((essential) => essential.subject === subject));
  return farm ? { needed: [farm], others: [...essentials, ...others] } : { needed: essentials, others };
}

async function conform({ conformance: wanted, config }: Options, command: Command): Promise<void> {
  const { conformance } = await import('../setup/conformance');
  const settings = readWorkerSettings(homeFolder(), config);
  const findings: Finding[] = [];
  for await (const finding of conformance(settings, wanted === true ? undefined : wanted)) {
    findings.push(finding);
    if (!wantsJson(command)) print(command, finding, describe([finding]));
  }
  const held = findings.filter(({ ok }) => ok).length;
  if (held < findings.length) process.exitCode = 3;
  print(command, { ok: held === findings.length, findings }, `${held} of ${findings.length} checks held`);
}

async function doctor(options: Options, command: Command): Promise<void> {
  if (options.conformance) return conform(options, command);
  const { needed, others } = await examine(options);
  const faults = needed.filter(({ ok }) => !ok);
  if (faults.length > 0) process.exitCode = 3;
  if (options.quiet) return void (faults.length > 0 && warn(describe(faults)));
  const text = [
    describe(needed),
    others.length > 0 && `Only for some platforms:\n${describe(others)}`,
    faults.length === 0 && options.project === undefined && 'Paddock is ready to run cases.',
  ]
    .filter(Boolean)
    .join('\n\n');
  print(command, { ok: faults.length === 0, findings: [...needed, ...others] }, text);
}

export function register(program: Command): void {
  program
    .command('doctor')
    .description('say what this machine can run, and what it lacks')
    .option('--fix', 'install the PostgreSQL, Redis and Chromium that a local farm needs')
    .option('--yes', 'do not ask before installing')
    .option('--quiet', 'look only at what a farm needs, and print only what is missing')
    .option('--project <folder>', 'check a Mini Program project instead')
    .option(
      '--conformance [platforms]',
      "test this host's terminal and desktop, which takes its pointer",
      listed(platformNamed),
    )
    .option('--config <file>', CONFIG_HELP)
    .action(doctor);
}
