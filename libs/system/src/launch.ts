// Starting a program that a case names: whether it may run, and what it inherits.
import { mkdirSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import which from 'which';
import { z } from 'zod';
import { isWindows } from './programs';

export interface Launch {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** The fields to spread into the settings of a driver that starts programs. */
export const launchSettings = {
  allow: z.array(z.string().min(1)).optional().describe('Programs by name or absolute path, or "*" for any.'),
  allowEnv: z.array(z.string()).optional().describe('With `allow`: more variables that a target may set.'),
  passEnv: z.array(z.string()).optional().describe("The worker's own variables that programs inherit."),
};
export type LaunchPolicy = z.infer<z.ZodObject<typeof launchSettings>> & { local: boolean };

/** Why a program was not started. `code` is the fault to report. */
export class LaunchError extends Error {
  constructor(
    readonly code: 'forbidden' | 'invalid' | 'launch_failed',
    reason: string,
  ) {
    super(reason);
  }
}

const INHERITED = [
  'PATH',
  'USER',
  'LOGNAME',
  ...(isWindows ? ['SystemRoot', 'SystemDrive', 'windir', 'ComSpec', 'PATHEXT', 'ProgramFiles'] : []),
];
/** Others, such as LD_PRELOAD, could turn an allowed program into any program. */
const HARMLESS = /^(LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLORTERM|NO_COLOR|FORCE_COLOR|CI)$/;

/** An environment with none of the worker's credentials, and with a home and a temporary folder made in `scratch`. */
export function cleanEnvironment(scratch: string, passEnv: string[] = []): Record<string, string> {
  const [home, temporary] = [join(scratch, 'home'), join(scratch, 'tmp')];
  for (const folder of [home, temporary]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const inherited = [...INHERITED, ...passEnv].filter((name) => process.env[name] !== undefined);
  return {
    HOME: home,
    TMPDIR: temporary,
    ...(isWindows && { USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home, TEMP: temporary, TMP: temporary }),
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    ...Object.fromEntries(inherited.map((name) => [name, process.env[name]!])),
  };
}

/** The local farm starts any program unless it lists some. A shared worker starts none unless it does. */
const allowedBy = ({ local, allow }: LaunchPolicy): string[] => allow ?? (local ? ['*'] : []);
export const allowsSomeProgram = (policy: LaunchPolicy): boolean => allowedBy(policy).length > 0;

/**
 * The absolute path of a target's program, or a `LaunchError`. A name is looked up on the worker's PATH, never the
 * target's, and paths are compared whole, so an uploaded file cannot pose as an allowed program.
 */
export function allowedProgram(
  target: { command: string[]; env?: Record<string, string> },
  cwd: string,
  policy: LaunchPolicy,
): string {
  const name = target.command[0]!;
  const locate = (program: string): string | null =>
    which.sync(/[\\/]/.test(program) ? resolve(cwd, program) : program, { nothrow: true });
  const path = locate(name);
  const allowed = allowedBy(policy);
  if (!allowed.includes('*')) {
    const isListed = (entry: string): boolean =>
      (isAbsolute(entry) || !/[\\/]/.test(entry)) && (path ? locate(entry) === path : entry === name);
    if (!allowed.some(isListed))
      throw new LaunchError('forbidden', `This worker's "allow" setting does not list ${JSON.stringify(name)}`);
    const variable = Object.keys(target.env ?? {}).find(
      (key) => !HARMLESS.test(key) && !policy.allowEnv?.includes(key),
    );
    if (variable) throw new LaunchError('forbidden', `This worker's "allowEnv" setting does not list ${variable}`);
  }
  if (!path) throw new LaunchError('launch_failed', `${JSON.stringify(name)} is not a program on this worker`);
  return resolve(path);
}
