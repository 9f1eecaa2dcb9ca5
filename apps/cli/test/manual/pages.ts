import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';

export interface Example {
  page: string;
  line: number;
  language: string;
  text: string;
  /** The name in a first line such as `# worker.yaml` or `// jest.config.js`. */
  file?: string;
}

const FENCED = /^ *```(.*)\n([^]*?)^ *```/gm;
const read = (page: string): string => readFileSync(page, 'utf8');

export const proseOf = (page: string): string => read(page).replace(FENCED, '');

export const examplesIn = (patterns: string[]): Example[] =>
  globSync(patterns)
    .sort()
    .flatMap((page) =>
      [...read(page).matchAll(FENCED)].map(({ input, index, 1: language, 2: text }) => ({
        page,
        line: input.slice(0, index).split('\n').length,
        language: language!,
        text: text!,
        file: /^(?:#|\/\/) (\S+\.\w+)\n/.exec(text!)?.[1],
      })),
    );
