// Steps and targets as they are typed on a command line.
import { UsageError } from '@paddock/client/home';
import { pairs } from './options';

/** JSON is tried first, because the YAML parser is slow to load. */
export async function parseWritten(text: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    const { parseDocument, visit } = await import('yaml');
    const document = parseDocument(text, { prettyErrors: false });
    const problem = document.errors[0] ?? document.warnings[0];
    if (problem) throw new UsageError(`Expected JSON or YAML: ${problem.message}`);
    visit(document, {
      Scalar(_, node) {
        // `007` is text that somebody wants typed, not the number 7.
        if (node.value !== null && String(node.value) !== node.source) node.value = node.source;
      },
    });
    try {
      return document.toJS();
    } catch (error) {
      throw new UsageError(`Expected JSON or YAML: ${(error as Error).message}`);
    }
  }
}

/** A word is text, unless it is a JSON object or list, a boolean, or a number as it is usually written. */
function valueOf(word: string): unknown {
  try {
    const value: unknown = JSON.parse(word);
    return (typeof value === 'object' && value) || (typeof value !== 'object' && String(value) === word) ? value : word;
  } catch {
    return word;
  }
}

const isWord = (text: string): boolean => /^[A-Za-z]+$/.test(text);
const isField = (text: string): boolean => /^\w+=/.test(text);

function fieldsOf(words: string[]): Record<string, unknown> {
  const stray = words.find((word) => !isField(word));
  if (stray !== undefined) throw new UsageError(`Expected NAME=VALUE, and found ${JSON.stringify(stray)}`);
  const fields = words.reduce((earlier, word) => pairs(word, earlier), {} as Record<string, string>);
  return Object.fromEntries(Object.entries(fields).map(([name, word]) => [name, valueOf(word)]));
}

/** Their argument is free text, however much it looks like a locator. */
const TEXT_VERBS = ['type', 'paste', 'eval', 'review', 'scan'];

async function argumentOf(verb: string, word?: string): Promise<unknown> {
  if (word === undefined) return null;
  return /^{\s*\w+: .*}$/s.test(word) && !TEXT_VERBS.includes(verb) ? parseWritten(word) : valueOf(word);
}

/** `VERB [ARGUMENT] [OPTION=VALUE...]`, or in each word a step or a list of steps. */
export async function stepsOf(words: string[]): Promise<unknown[]> {
  const [verb, argument, ...options] = words;
  if (!isWord(verb!)) return (await Promise.all(words.map(parseWritten))).flat();
  return [{ [verb!]: await argumentOf(verb!, argument), ...fieldsOf(options) }];
}

async function targetOn(platform: string, words: string[]): Promise<unknown> {
  const { PLATFORMS, suggestion } = await import('@paddock/contracts');
  const known = Object.keys(PLATFORMS);
  if (!known.includes(platform))
    throw new UsageError(
      `Unknown platform "${platform}"${suggestion(platform, known)}\nGive a URL, or one of: ${known.join(', ')}`,
    );
  const start = words.findIndex((word) => !isField(word));
  const startsProgram = start >= 0 && ['terminal', 'linux', 'windows', 'macos'].includes(platform);
  if (!startsProgram) return { platform, ...fieldsOf(words) };
  return { platform, ...fieldsOf(words.slice(0, start)), command: words.slice(start) };
}

/** `PLATFORM [FIELD=VALUE...] [PROGRAM ARGUMENT...]`, a URL, or a target or several by name. */
export async function targetsOf([first, ...rest]: string[]): Promise<{ target: unknown } | { targets: unknown }> {
  if (isWord(first!)) return { target: await targetOn(first!, rest) };
  if (/^https?:\/\//.test(first!)) return { target: { platform: 'web', url: first, ...fieldsOf(rest) } };
  if (/^[\w.-]+(:\d+)?(\/\S*)?$/.test(first!)) throw new UsageError(`A URL needs its scheme, as in http://${first}`);
  if (rest.length > 0) throw new UsageError('Give a platform and its fields, or one word of JSON or YAML');
  const written = await parseWritten(first!);
  const isGroup = Object.values(written ?? {}).every((value) => typeof value === 'object');
  return isGroup ? { targets: written } : { target: written };
}
