import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { LaunchError, type Launch } from './launch';
import { findProgram, isWindows } from './programs';

// Waits for its input to close, as that does when its owner dies too. Then it ends each process that bears the mark $1,
// and their descendants: politely for half a second, then by force. It prints those that would not end.
const SWEEPER = String.raw`read -r _
table() {
  if [ -e /proc/self/limits ]; then
    printf '%s\n' /proc/[0-9]*/limits /proc/[0-9]*/status | xargs grep -HsE "^(State:|PPid:|Max file locks .* $1 )" |
      awk -F '[/: \t]+' '$5 == "Max" { marked[$3] = 1 } $5 == "State" { state = $6 }
        $5 == "PPid" { print $3, $6, state, marked[$3] + 0 }'
  else
    ps -axEww -o pid=,ppid=,stat=,command= | awk -v n="$1" '{ print $1, $2, $3, (index($0, "PADDOCK_TREE=" n) > 0) }'
  fi
}
members() {
  table "$1" | awk '$3 !~ /^Z/ { parent[$1] = $2; if ($4) ours[$1] = 1 } END {
    for (p in parent) { for (up = p; up + 0 > 1 && up in parent && !(up in ours); ) up = parent[up]; if (up in ours) print p }
    exit NR == 0 }'
}
round=0
while :; do
  pids=$(members "$1") || { echo "the processes could not be listed"; exit 1; }
  [ -n "$pids" ] || exit 0
  case $round in
    0) kill -s HUP $pids; kill -s TERM $pids; kill -s CONT $pids ;;
    [1-9]) sleep 0.05 ;;
    60) echo $pids; exit 1 ;;
    *) kill -s KILL $pids; sleep 0.05 ;;
  esac
  round=$((round + 1))
done`;

/**
 * Programs and all that they start, which end together: on `end`, or when this process dies, even by SIGKILL.
 *
 * A process group is not enough, because a daemon leaves it. So each member inherits a mark. On Linux that is a random
 * limit on file locks, which the kernel does not enforce, and which outlasts a new session and a cleared environment.
 * On macOS it is a variable. On Windows, children end with their parent's job object.
 */
export class ProcessTree {
  private readonly id = String(randomInt(2 ** 47, 2 ** 48 - 1));
  private sweeper?: ChildProcess;

  /** What to start in place of `launch`, so that it belongs to this tree. The process keeps its id. */
  mark(launch: Launch): Launch {
    if (isWindows) return launch;
    this.sweeper ??= this.startSweeper();
    if (process.platform !== 'linux') return { ...launch, env: { ...launch.env, PADDOCK_TREE: this.id } };
    const program = findProgram(['prlimit'], ['/usr/bin']);
    if (!program) throw new LaunchError('launch_failed', 'This worker lacks prlimit, which is part of util-linux');
    return { ...launch, program, args: [`--locks=${this.id}`, '--', launch.program, ...launch.args] };
  }

  /** Resolves once no member is left, or rejects. Windows needs the id of the first process, if that still runs. */
  async end(runningRoot?: number): Promise<void> {
    if (isWindows && runningRoot) await promisify(execFile)('taskkill', ['/T', '/F', '/PID', String(runningRoot)]);
    if (!this.sweeper) return;
    const hasEnded = this.sweeper.exitCode !== null || this.sweeper.signalCode !== null || !this.sweeper.pid;
    const sweeper = hasEnded ? this.startSweeper() : this.sweeper;
    sweeper.ref();
    sweeper.stdin!.end();
    const [[status], left] = await Promise.all([once(sweeper, 'exit'), text((sweeper.stdout as Socket).ref())]);
    if (status !== 0) throw new Error(`Some processes would not end: ${left.trim()}`);
    this.sweeper = undefined;
  }

  private startSweeper(): ChildProcess {
    const sweeper = spawn('/bin/sh', ['-c', SWEEPER, 'paddock-sweeper', this.id], {
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    });
    // `end` starts another in place of one that failed.
    for (const emitter of [sweeper, sweeper.stdin]) emitter.on('error', () => {});
    for (const handle of [sweeper, sweeper.stdin as Socket, sweeper.stdout as Socket]) handle.unref();
    return sweeper;
  }
}
