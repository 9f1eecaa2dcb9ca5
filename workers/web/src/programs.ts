import { findProgram } from '@paddock/system';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** The headless shell first: it needs far less CPU than a whole browser. */
const CHROMIUMS = [
  'chromium-headless-shell',
  'chrome-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  'Chromium',
  'Google Chrome',
  'chrome',
  'microsoft-edge',
  'msedge',
];

const APPLICATION_FOLDERS = [
  ...['Chromium', 'Google Chrome', 'Firefox'].map((name) => `/Applications/${name}.app/Contents/MacOS`),
  ...[process.env.ProgramFiles, process.env['ProgramFiles(x86)']].flatMap((root) =>
    root
      ? ['Google/Chrome/Application', 'Microsoft/Edge/Application', 'Mozilla Firefox'].map((app) => join(root, app))
      : [],
  ),
];

/** The Chromium to drive: `PADDOCK_BROWSER` if it is set, and else the best one on this machine. */
export function findBrowser(): string | undefined {
  const named = process.env.PADDOCK_BROWSER;
  return findProgram(named ? [named] : CHROMIUMS, APPLICATION_FOLDERS);
}

export const findFirefox = (): string | undefined => findProgram(['firefox-esr', 'firefox'], APPLICATION_FOLDERS);

export async function versionOf(program: string): Promise<string | undefined> {
  // On Windows, asking a browser for its version opens a window.
  if (process.platform === 'win32') return undefined;
  const answer = await promisify(execFile)(program, ['--version'], { timeout: 20_000 }).catch(() => undefined);
  return answer && /\d+(\.\d+)+/.exec(answer.stdout)?.[0];
}

const IN_BATCH = ['chrt', '--batch', '0'];
let batching: Promise<string[]> | undefined;

/**
 * The words that start a program under Linux's batch policy, or none where that cannot be had. A thread that is woken
 * then waits for a free core or the end of a time slice. On a busy machine a browser's many threads so take their
 * messages several at a time, which saves a tenth of its processor time. Its share of the processor is the same.
 */
export const batchPrefix = (): Promise<string[]> =>
  (batching ??= promisify(execFile)(IN_BATCH[0]!, [...IN_BATCH.slice(1), 'true']).then(
    () => IN_BATCH,
    () => [],
  ));
