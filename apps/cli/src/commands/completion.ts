import { PLATFORMS, VERBS } from '@paddock/contracts';
import { Argument, type Command, type Option } from 'commander';
import { print } from '../output';

const PLATFORM_NAMES = Object.keys(PLATFORMS);

interface Place {
  /** The names of a command and its parents, such as `lease step`. */
  path: string;
  command: Command;
  /** What may follow it: subcommands or an argument's choices, and then options. */
  words: string[];
}

function placesUnder(command: Command, path = ''): Place[] {
  const words = [
    ...command.commands.map((child) => child.name()),
    ...(path === 'lease acquire' ? PLATFORM_NAMES : (command.registeredArguments[0]?.argChoices ?? [])),
    ...command.options.map(({ long }) => long!),
    '--help',
  ];
  const below = command.commands.flatMap((child) => placesUnder(child, `${path} ${child.name()}`.trim()));
  return [{ path, command, words }, ...below];
}

const choicesOf = ({ long, argChoices }: Option): string[] | undefined =>
  ['--platform', '--platforms', '--conformance'].includes(long!) ? PLATFORM_NAMES : argChoices;

/** The branches are tried in order: an option's value, and then the deepest command. */
function bash(program: Command): string {
  const places = placesUnder(program).toReversed();
  const branch = (pattern: string, words: string[]): string => `    ${pattern}) words='${words.join(' ')}' ;;`;
  const values = places.flatMap(({ path, command }) =>
    command.options.flatMap((option) => {
      const choices = choicesOf(option);
      return choices ? branch(`'${path} '*'${option.long} '`, choices) : [];
    }),
  );
  const commands = places.map(({ path, words }) => branch(`${path && `'${path} '`}*`, words));
  return `_paddock() {
  local words current=\${COMP_WORDS[COMP_CWORD]}
  case "\${COMP_WORDS[*]:1:$((COMP_CWORD - 1))} " in
${[...values, ...commands].join('\n')}
  esac
  [[ "$COMP_CWORD \${COMP_WORDS[*]:1:2}" == '4 lease step' ]] && words="${Object.keys(VERBS).join(' ')} $words"
  [[ $current == -* ]] || words=\${words%%--*}
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _paddock paddock`;
}

function fish(program: Command): string {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const rules = ({ path, command, words }: Place): string[] => {
    const rule = (condition: string, rest: string): string => `complete -c paddock -n '${condition}' ${rest}`;
    const names = words.filter((word) => !word.startsWith('--')).join(' ');
    const isHere = `__paddock_at ${path}`;
    const isWithin = path ? `__paddock_in ${path}` : isHere;
    return [
      ...(names ? [rule(isHere, `-f -a '${names}'`)] : []),
      ...command.options.map((option) => {
        const choices = choicesOf(option);
        const value = choices ? ` -x -a '${choices.join(' ')}'` : option.required ? ' -r' : '';
        return rule(isWithin, `-l ${option.long!.slice(2)}${value} -d ${quoted(option.description)}`);
      }),
    ];
  };
  return `function __paddock_at; set -l typed (commandline -opc); test "$typed[2..]" = "$argv"; end
function __paddock_in; set -l typed (commandline -opc); string match -q -- "$argv *" "$typed[2..] "; end
${placesUnder(program).flatMap(rules).join('\n')}`;
}

const SCRIPTS = {
  bash,
  zsh: (program: Command) =>
    `(( $+functions[compdef] )) || { autoload -U compinit && compinit }\nautoload -U +X bashcompinit && bashcompinit\n${bash(program)}`,
  fish,
};

export function register(program: Command): void {
  program
    .command('completion')
    .description("print a shell's completion script")
    .addHelpText(
      'after',
      `
To use it, add a line to the shell's start-up file:
  bash   source <(paddock completion bash)
  zsh    source <(paddock completion zsh)
  fish   paddock completion fish | source`,
    )
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS, _, command: Command) => {
      const script = SCRIPTS[shell](program);
      print(command, { script }, script);
    });
}
