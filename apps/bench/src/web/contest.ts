// One suite, as a user would run it with each tool's own command: the same browser, two cases at a time.
import type { Report } from '@paddock/contracts';
import { runPaddock } from '@paddock/testing/farm';
import { guardedFolder } from '@paddock/testing/scratch';
import { listen } from '@paddock/testing/server';
import { findBrowser } from '@paddock/web';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { peers } from '../measure';
import type { App } from './apps';

export const AT_ONCE = 2;
/** After a run the farm makes spare contexts, which must not be at the peer's cost. */
export const REST_MS = 1_500;

export interface Contest {
  /** `env` says which farm. Each of these rejects unless every case passes. */
  paddock(env: Record<string, string>, full?: boolean): Promise<void>;
  playwright(full?: boolean): Promise<void>;
  /** In Paddock's last run. */
  slowestStepMs(): number;
  close(): Promise<void>;
}

export async function prepareContest(app: App, count: number): Promise<Contest> {
  const { url: origin, close } = await listen(app.serve);
  const url = `${origin}/`;
  const { path: cwd, remove } = guardedFolder();
  const names = Array.from({ length: count }, (_, index) => `Case ${index + 1}`);
  const cases = names.map((name) => JSON.stringify({ name, target: { platform: 'web', url }, steps: app.steps }));
  const tests = names.map(
    (name) => `test('${name}', async ({ page }) => { await page.goto('${url}');${app.script} });`,
  );
  const imports = `const { test, expect } = require(${JSON.stringify(peers.resolve('@playwright/test'))});`;
  writeFileSync(join(cwd, 'cases.yaml'), cases.join('\n---\n'));
  writeFileSync(join(cwd, 'cases.spec.js'), [imports, ...tests].join('\n'));
  return {
    async paddock(env, full) {
      const args = ['run', 'cases.yaml', '--slots', String(AT_ONCE), '--evidence', full ? 'full' : 'default'];
      const { status, stdout, stderr } = await runPaddock(args, { cwd, env });
      if (status !== 0) throw new Error(`paddock run exited with ${status}:\n${stdout}${stderr}`);
    },
    async playwright(full) {
      const evidence = full ? { trace: 'on', screenshot: 'on' } : {};
      const use = { launchOptions: { executablePath: findBrowser() }, ...evidence };
      const config = { fullyParallel: true, workers: AT_ONCE, reporter: 'dot', use };
      writeFileSync(join(cwd, 'playwright.config.js'), `module.exports = ${JSON.stringify(config)}`);
      await promisify(execFile)(process.execPath, [peers.resolve('@playwright/test/cli'), 'test'], { cwd });
    },
    slowestStepMs() {
      const { cases } = JSON.parse(readFileSync(join(cwd, 'paddock-report/report.json'), 'utf8')) as Report;
      return Math.max(...cases.flatMap(({ attempts }) => attempts[0]!.steps.map(({ ms }) => ms)));
    },
    close: () => remove().finally(close),
  };
}
