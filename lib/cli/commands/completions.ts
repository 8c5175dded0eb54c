import { CLIENTS } from "../install/clients.ts";
import { COMMANDS, type Invocation } from "./mod.ts";
import { notOneOf } from "../arguments/values.ts";

const NAMES = Object.keys(COMMANDS).join(" ");

/** What may follow each command: its flags, and the fixed choices for its first operand. */
const FOLLOWERS = Object.entries(COMMANDS).map(([name, { flags, operands: [first = ""] }]) => ({
  name,
  flags: [...flags, "help"],
  choices: first === "CLIENT"
    ? Object.keys(CLIENTS).join(" ")
    : first === "[COMMAND]"
    ? NAMES
    : /^[a-z|]+$/.test(first)
    ? first.replaceAll("|", " ")
    : "",
}));

function bash(): string {
  const cases = FOLLOWERS.map(({ name, flags, choices }) =>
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
    1:*) choices="${NAMES}" ;;
    2:*) ;;
    *) choices= ;;
  esac
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _toolkiln toolkiln`;
}

function fish(): string {
  return [
    `complete -c toolkiln -f -n __fish_use_subcommand -a "${NAMES}"`,
    ...FOLLOWERS.map(({ name, flags, choices }) =>
      `complete -c toolkiln -n "__fish_seen_subcommand_from ${name}" ` +
      flags.map((flag) => `-l ${flag}`).join(" ") +
      (choices &&
        `\ncomplete -c toolkiln -f -n "__fish_seen_subcommand_from ${name}" -a "${choices}"`)
    ),
  ].join("\n");
}

const SCRIPTS: Record<string, () => string> = {
  bash,
  zsh: () => `autoload -U +X bashcompinit && bashcompinit\n${bash()}`,
  fish,
};

export function run({ operands: [shell] }: Invocation): void {
  if (!Object.hasOwn(SCRIPTS, shell)) throw notOneOf("shell", shell, Object.keys(SCRIPTS));
  console.log(SCRIPTS[shell]());
}
