import { InvalidInput, verbOf, VERBS, type LeaseRequest, type Step, type StepResult } from '@paddock/contracts';
import { stringify } from 'yaml';

/** Joined to what follows, such a text could become a `${NAME}`, or undo one. */
const OPEN_END = /\$(\{\w*)?$/;

const isPlainTyping = (step: Step | undefined): step is Step & { type: string } =>
  !!step && 'type' in step && Object.keys(step).every((key) => key === 'type' || key === 'target');

const namesPicture = (step: Step): boolean =>
  'screenshot' in step && (typeof step.screenshot === 'string' || step.screenshot?.name !== undefined);

/** A case file of what passed under a lease. Looking around is left out, unless a later step may build on it. */
export function exportCase({ name, target, targets, interrupts }: LeaseRequest, results: StepResult[]): string {
  const steps: Step[] = [];
  for (const { status, step, by } of results) {
    if (!step || status !== 'passed' || by === 'caller') continue;
    if (VERBS[verbOf(step)].kind === 'look' && !step.save && !namesPicture(step)) continue;
    const last = steps.at(-1);
    // A person's typing arrives key by key.
    if (isPlainTyping(step) && isPlainTyping(last) && last.target === step.target && !OPEN_END.test(last.type))
      last.type += step.type;
    else steps.push({ ...step });
  }
  if (steps.length === 0)
    throw new InvalidInput('No action or check has passed under this lease, so there is no case to export');
  return stringify(
    { name: name ?? 'Recorded case', target, targets, interrupts, steps },
    { aliasDuplicateObjects: false, lineWidth: 0 },
  );
}
