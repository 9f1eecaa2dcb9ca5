import { runPaddock } from '@paddock/testing/farm';
import { execFileSync } from 'node:child_process';

/** Each prints what the shell offers at the end of $LINE. */
const ASK = {
  bash: `read -ra COMP_WORDS <<< "$LINE"; [[ $LINE == *' ' ]] && COMP_WORDS+=('')
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _paddock; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: 'complete -C "$LINE" | cut -f1',
};

test.each(['bash', 'fish'])('%s completes commands, options and their values', async (shell) => {
  const { stdout: script } = await runPaddock(['completion', shell]);
  const offers = (line: string): string[] => {
    const env = { ...process.env, LINE: `paddock ${line}` };
    const printed = execFileSync(shell, ['-c', `${script}\n${ASK[shell]}`], { env, encoding: 'utf8' });
    return printed.trim().split('\n').sort();
  };
  expect(offers('work')).toEqual(['worker', 'workers']);
  expect(offers('jobs re')).toEqual(['report', 'rerun']);
  expect(offers('lease acquire term')).toEqual(['terminal']);
  expect(offers('run cases --fail-')).toEqual(['--fail-fast', '--fail-on-flaky']);
  expect(offers('run cases --priority ')).toEqual(['low', 'normal', 'urgent']);
  expect(offers('up --platforms m')).toEqual(['macos', 'miniprogram']);
  if (shell === 'bash') expect(offers('lease step ID sna')).toEqual(['snapshot']);
});
