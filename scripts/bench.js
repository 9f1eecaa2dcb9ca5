// Runs the suites named on the command line, or all but the `long-` ones, each in a process of its own.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { bundle } from './bundle.js';

const SUITES = 'apps/bench/src/suites';
const all = readdirSync(SUITES).map((file) => file.replace(/\.ts$/, ''));
const names = process.argv.length > 2 ? process.argv.slice(2) : all.filter((name) => !name.startsWith('long-'));

// Unlike `npm ci`, this takes a lock that lacks other platforms' binaries, and does nothing if all is there.
execFileSync('npm', ['install', '--no-save', '--loglevel=error'], { cwd: 'apps/bench/peers', stdio: ['ignore', 2, 2] });
await bundle(
  { main: 'apps/bench/src/main.ts', ...Object.fromEntries(names.map((name) => [name, `${SUITES}/${name}.ts`])) },
  '.cache/bench',
);

console.log('| Work | Paddock | Peer | Ratio | Goal |\n|---|---|---|---|---|');
for (const name of names) {
  const { status } = spawnSync(process.execPath, ['--expose-gc', '.cache/bench/main.js', name], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
