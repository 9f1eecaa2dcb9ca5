import {
  EXIT_STATUS,
  VERDICTS,
  type CaseReport,
  type JobEvent,
  type LogChunk,
  type Report,
  type Verdict,
} from '@paddock/contracts';
import { accountOf, decidingAttempt, durationOf, formatMs, placeOf, tally } from '@paddock/report';
import type { Command } from 'commander';
import { resolve } from 'node:path';
import { styleText } from 'node:util';
import { plain, wantsJson, warn } from './output';
import { tellGitHub } from './run/github';

const COLOURS = { passed: 'green', failed: 'red', blocked: 'yellow', unverified: 'magenta' } as const;
const MOST_ACCOUNTS = 50;
/** A job's own cases hold devices for a moment before they count as running, which is no wait worth a line. */
const BRIEF_WAIT_MS = 3_000;
const ERASE_LINE = '\r\x1b[2K';

const oneLine = (text: string): string => plain(text.replace(/\s+/g, ' '));

/** For a command that ends with a job's verdict. */
export const withOutcomeOptions = (command: Command): Command =>
  command
    .option('--fail-on-flaky', 'exit with 1 if a case passed only when it was run again')
    .option('--github', "annotate the code and write the job's summary, in GitHub Actions");

/** Shows a job as it runs: a line for each case and, on a terminal, a status line that is redrawn. */
export class ProgressView {
  private readonly json: boolean;
  private readonly output: NodeJS.WriteStream;
  private readonly isLive: boolean;
  private status = '';
  private waitingFor?: string;
  private notice?: NodeJS.Timeout;

  constructor(
    private readonly command: Command,
    private readonly failOnFlaky: boolean | undefined = command.opts().failOnFlaky,
  ) {
    this.json = wantsJson(command);
    this.output = this.json ? process.stderr : process.stdout;
    this.isLive = this.output.isTTY && !process.env.CI && process.env.TERM !== 'dumb';
  }

  readonly say = (text: string): void => this.write(plain(text));

  /** Each line bears the number of its case, since shards print at the same time. */
  readonly onLog = ({ position, text }: LogChunk): void =>
    this.say(text.replace(/\n$/, '').replace(/^/gm, `${position + 1} | `));

  readonly onEvent = (event: JobEvent): void => {
    if (event.type === 'case') return this.write(this.caseLine(event.case));
    if (event.type === 'end') return this.setStatus('');
    const { job, running, waiting } = event;
    const done = VERDICTS.reduce((sum, verdict) => sum + job.counts[verdict], 0);
    const stuck = running.length === 0 && waiting?.why !== 'starting' ? waiting : undefined;
    this.setStatus(`${done}/${job.total}  ${stuck ? `waiting: ${stuck.detail}` : running.join(', ')}`);
    if (this.isLive || stuck?.why === this.waitingFor) return;
    this.waitingFor = stuck?.why;
    clearTimeout(this.notice);
    if (stuck) this.notice = setTimeout(this.say, BRIEF_WAIT_MS, `Waiting: ${stuck.detail}`).unref();
  };

  /** Explains what did not pass, sums up, and sets the exit status. */
  conclude(report: Report, out?: string): void {
    clearTimeout(this.notice);
    this.setStatus('');
    process.exitCode = EXIT_STATUS[report.verdict];
    if (this.failOnFlaky && report.cases.some(({ flaky }) => flaky)) {
      process.exitCode = EXIT_STATUS.failed;
      warn('A case passed only when it was run again, which fails this run.');
    }
    if (this.command.opts().github) tellGitHub(report);
    if (this.json) return console.log(JSON.stringify({ ...report, out: out && resolve(out) }, null, 2));
    const faults = VERDICTS.slice(0, -1).flatMap((worst) =>
      report.cases.filter(({ verdict, code }) => verdict === worst && code !== 'cancelled'),
    );
    for (const fault of faults.slice(0, MOST_ACCOUNTS)) {
      const attempt = decidingAttempt(fault);
      const lines = [placeOf(fault), fault.reason, ...(attempt ? accountOf(attempt) : [])].filter(Boolean);
      this.write(`\n${this.caseLine(fault)}\n${plain(lines.join('\n')).replace(/^/gm, '  ')}`);
    }
    if (faults.length > MOST_ACCOUNTS) this.write(`\nAnd ${faults.length - MOST_ACCOUNTS} more.`);
    if (faults.some(({ code }) => code === 'no_device'))
      this.write(
        '\n"paddock devices" lists what the farm has. On a worker\'s machine, "paddock doctor" says what it lacks.',
      );
    const time = report.ms === undefined ? '' : ` in ${formatMs(report.ms)}`;
    this.write(`\n${this.paint(report.verdict, tally(report))}${time}`);
    if (out !== undefined) this.say(`Report: ${resolve(out, 'index.html')}`);
  }

  private caseLine(testCase: CaseReport): string {
    const { verdict, name, code, flaky, attempts } = testCase;
    const details = [code, flaky && 'flaky', attempts.length > 0 && formatMs(durationOf(testCase))].filter(Boolean);
    return `${this.paint(verdict, verdict.padEnd(10))} ${oneLine(name)}${details.length > 0 ? ` (${details.join(', ')})` : ''}`;
  }

  private paint(verdict: Verdict, text: string): string {
    return this.output.isTTY && this.output.hasColors() ? styleText(COLOURS[verdict], text) : text;
  }

  private write(text: string): void {
    this.output.write(`${this.status && ERASE_LINE}${text}\n${this.status}`);
  }

  private setStatus(text: string): void {
    if (!this.isLive) return;
    // With wrapping off, a long line stays one line, whatever the width of its characters.
    this.status = text && `\x1b[?7l${oneLine(text)}\x1b[?7h`;
    this.output.write(ERASE_LINE + this.status);
  }
}
