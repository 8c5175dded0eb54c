import { CLIENTS } from "../install/clients.ts";
import { type Command, type Invocation, loadAll } from "../arguments/command.ts";
import { notOneOf } from "../arguments/values.ts";

export const command: Command = {
  operands: ["bash|zsh|fish"],
  summary: "Print a shell's completion script",
  flags: [],
  examples: ["bash > ~/.local/share/bash-completion/completions/toolkiln"],
  run,
};

/** What may follow a command: its flags, and the fixed choices for its first operand. */
interface Completion {
  name: string;
  flags: string[];
  choices: string;
}

async function run({ operands: [shell], commands }: Invocation): Promise<void> {
  if (!Object.hasOwn(SCRIPTS, shell)) throw notOneOf("shell", shell, Object.keys(SCRIPTS));
  const names = Object.keys(commands).join(" ");
  const choicesFor = (operand = ""): string => {
    if (operand === "CLIENT") return Object.keys(CLIENTS).join(" ");
    if (operand === "[COMMAND]") return names;
    return operand.includes("|") ? operand.replaceAll("|", " ") : "";
  };
  const completions = (await loadAll(commands)).map(([name, { flags, operands }]) => (
    { name, flags: [...flags, "help"], choices: choicesFor(operands[0]) }
  ));
  console.log(SCRIPTS[shell](names, completions));
}

function bash(names: string, completions: Completion[]): string {
  const cases = completions.map(({ name, flags, choices }) =>
    `    ${name}) flags="${flags.map((flag) => `--${flag}`).join(" ")}" choices="${choices}" ;;`
  );
  return `_toolkiln() {
  local word=\${COMP_WORDS[COMP_CWORD]} command=\${COMP_WORDS[1]} flags= choices=
  case $command in -*) command=serve ;; esac
  case $command in
${cases.join("\n")}
  esac
  case $COMP_CWORD:$word in
    *:-*) choices=$flags ;;
    1:*) choices="${names}" ;;
    2:*) ;;
    *) choices= ;;
  esac
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _toolkiln toolkiln`;
}

function fish(names: string, completions: Completion[]): string {
  return [
    `complete -c toolkiln -f -n __fish_use_subcommand -a "${names}"`,
    ...completions.map(({ name, flags, choices }) =>
      `complete -c toolkiln -n "__fish_seen_subcommand_from ${name}" ` +
      flags.map((flag) => `-l ${flag}`).join(" ") +
      (choices &&
        `\ncomplete -c toolkiln -f -n "__fish_seen_subcommand_from ${name}" -a "${choices}"`)
    ),
  ].join("\n");
}

const SCRIPTS: Record<string, typeof bash> = {
  bash,
  zsh: (...given) => `autoload -U +X bashcompinit && bashcompinit\n${bash(...given)}`,
  fish,
};
