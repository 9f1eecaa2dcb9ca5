import { UsageError } from '@paddock/client/home';
import { PROJECT_FILE } from '@paddock/client/workspace';
import { caseJsonSchema } from '@paddock/contracts';
import type { Command } from 'commander';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { print } from '../output';

const SCHEMAS = { case: '.paddock/case.schema.json', project: '.paddock/project.schema.json' } as const;

const projectFile = (url: string): string => `# yaml-language-server: $schema=${SCHEMAS.project}
cases: [cases]

# Values for \${NAME}. \`paddock run --env APP=...\` replaces one.
env:
  APP: ${JSON.stringify(url)}

# What a case's own target leaves out.
target: { platform: web, url: "\${APP}" }

# Run every case once for each of these.
# matrix:
#   viewport: [{ width: 1280, height: 720 }, { width: 390, height: 844 }]
`;

const FIRST_CASE = `# yaml-language-server: $schema=../${SCHEMAS.case}
name: The first page shows some text and has no errors
tags: [smoke]
steps:
  - expect: { text: { regex: '\\S' } }
  - expect: { consoleErrors: 0 }
`;

function init(folder: string, { url }: { url: string }, command: Command): void {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new UsageError('--url must look like http://localhost:3000');
  const own = { [PROJECT_FILE]: projectFile(url), 'cases/first.yaml': FIRST_CASE };
  const taken = Object.keys(own).find((name) => existsSync(join(folder, name)));
  if (taken) throw new UsageError(`${join(folder, taken)} exists, and will not be overwritten`);
  const files = Object.entries({
    ...own,
    [SCHEMAS.case]: JSON.stringify(caseJsonSchema('case')),
    [SCHEMAS.project]: JSON.stringify(caseJsonSchema('project')),
  }).map(([name, text]) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  });
  print(command, { files }, `Wrote ${files.join(', ')}\nStart the application at ${url}, then: paddock run`);
}

export function register(program: Command): void {
  program
    .command('init')
    .description(`write a ${PROJECT_FILE}, a first case, and schemas for editors`)
    .argument('[folder]', 'where to write them', '.')
    .option('--url <url>', "the application's address", 'http://localhost:3000')
    .action(init);
}
