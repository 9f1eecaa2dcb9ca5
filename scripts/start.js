// `npm start`: installs what is missing, builds what is out of date, and runs the examples or the given arguments.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const paddock = join(root, 'dist', 'paddock.js');
const args = process.argv.slice(2);

// Standard output is left to Paddock, whose answer may be JSON.
const options = { cwd: root, stdio: ['inherit', 2, 2] };
function must(line) {
  const { status } = spawnSync(line, { ...options, shell: true });
  if (status !== 0) process.exit(3);
}

function changedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  const names = readdirSync(path).filter((name) => !/^(\..*|node_modules|dist|generated|test)$/.test(name));
  return Math.max(0, ...names.map((name) => changedAt(join(path, name))));
}

if (!existsSync(join(root, 'node_modules', 'rolldown'))) must('npm ci --include=dev --loglevel=error');
// Building replaces the files of a farm that may be running, so it is done only after a change.
const stamp = join(root, 'dist', '.built');
const sources = ['apps', 'libs', 'workers', 'prisma', 'scripts', 'package.json'];
if (sources.some((name) => changedAt(join(root, name)) > changedAt(stamp))) {
  console.error('Building Paddock');
  must('node scripts/build.js');
  writeFileSync(stamp, '');
}
const needsFarm = [undefined, 'run', 'up', 'mcp'].includes(args[0]) && !args.includes('--help');
if (needsFarm && (args[0] === 'up' || !process.env.PADDOCK_URL)) {
  // A protocol may be spoken on standard input, which only a terminal can spare for a question.
  const stdio = [process.stdin.isTTY ? 'inherit' : 'ignore', 2, 2];
  const { status } = spawnSync(process.execPath, [paddock, 'doctor', '--fix', '--quiet'], { stdio });
  if (status !== 0 && args.length === 0) process.exit(3);
}

// In this process, so that signals reach it. Paths are relative to where npm was called.
process.chdir(args.length > 0 ? (process.env.INIT_CWD ?? '.') : root);
process.argv = [process.execPath, paddock, ...(args.length > 0 ? args : ['run', 'examples'])];
await import(pathToFileURL(paddock));
