#!/usr/bin/env node
import { ApiError } from '@paddock/client/api';
import type { InvalidInput } from '@paddock/contracts';
import { Command, CommanderError } from 'commander';
import { warn } from './output';

type Load = () => Promise<{ register(program: Command): void }>;

/** By their heading in the help. Each is loaded only when it is named, so that a quick one starts quickly. */
const COMMANDS: Record<string, Record<string, Load>> = {
  'Run cases:': {
    init: () => import('./commands/init'),
    run: () => import('./commands/run'),
    validate: () => import('./commands/validate'),
    jobs: () => import('./commands/jobs'),
    history: () => import('./commands/history'),
    baselines: () => import('./commands/baselines'),
    review: () => import('./commands/review'),
    verify: () => import('./commands/verify'),
    catalog: () => import('./commands/catalog'),
    import: () => import('./commands/import'),
  },
  'Drive and look:': {
    lease: () => import('./commands/lease'),
    mcp: () => import('./commands/mcp'),
    hud: () => import('./commands/hud'),
    check: () => import('./commands/check'),
    inspect: () => import('./commands/inspect'),
  },
  'Run a farm:': {
    up: () => import('./commands/up'),
    worker: () => import('./commands/worker'),
    coordinator: () => import('./commands/coordinator'),
    devices: () => import('./commands/devices'),
    workers: () => import('./commands/workers'),
    tokens: () => import('./commands/tokens'),
    projects: () => import('./commands/projects'),
    webhooks: () => import('./commands/webhooks'),
    admin: () => import('./commands/admin'),
  },
  'Set up:': {
    doctor: () => import('./commands/doctor'),
    completion: () => import('./commands/completion'),
    schema: () => import('./commands/schema'),
  },
};

function addJsonOption(command: Command): void {
  if (command.commands.length === 0) command.option('--json', 'print JSON');
  command.commands.forEach(addJsonOption);
}

/** 2 if the input was at fault, so that nothing ran. */
function exitStatusOf(error: Error): number {
  const isInvalid = error instanceof ApiError && (error.isInvalid || error.status === 404);
  return isInvalid || ['InvalidInput', 'ReportFolderError'].includes(error.name) ? 2 : 3;
}

// A reader that has seen enough, as `head` has, is no reason to stop a run or change its status.
for (const output of [process.stdout, process.stderr]) output.on('error', () => {});

const program = new Command('paddock')
  .description('A self-hosted device farm. Green means verified.')
  .exitOverride()
  .enablePositionalOptions()
  .showHelpAfterError('(add --help for usage)');
const name = process.argv[2] ?? '';
const named = Object.values(COMMANDS).find((group) => Object.hasOwn(group, name))?.[name];
if (named && name !== 'completion') (await named()).register(program);
else {
  program.version((await import('@paddock/system')).packageVersion());
  for (const [heading, group] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const load of Object.values(group)) (await load()).register(program);
  }
  program.helpCommand(true).addHelpText('after', '\nTo begin: paddock init --url http://localhost:3000 && paddock run');
}
addJsonOption(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && 2;
  else {
    const { message, hint, complaints } = error as Partial<Pick<ApiError, 'hint'> & InvalidInput>;
    process.exitCode = exitStatusOf(error as Error);
    warn([message, hint].filter(Boolean).join('\n'));
    const { code = process.exitCode === 2 ? 'invalid' : undefined, errors = complaints } = error as Partial<ApiError>;
    if (process.argv.includes('--json'))
      console.log(JSON.stringify({ error: { code, message, hint, errors } }, null, 2));
  }
}
