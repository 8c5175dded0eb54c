import { parse, type SyntaxNode } from "unbash";
import type { File } from "./files.ts";
import { type Outline, walk } from "./outline.ts";

/** What to unset after a call, so that the subshell may be as it was before. */
export interface Traces {
  variables: string[];
  functions: string[];
}

/** A longer script takes longer to parse than a subshell does to fork. */
const LONGEST = 20_000;

/** These change nothing in the shell but its variables, which are compared after each call. */
const PLAIN_BUILTINS = new Set(
  `: [ break continue echo exit false let local mapfile printf pwd read readarray return shift test
  true type`.split(/\s+/),
);
const OTHER_BUILTINS = new Set(
  `. alias bg bind builtin caller cd command compgen complete compopt declare dirs disown enable eval
  exec export fc fg getopts hash help history jobs kill logout popd pushd readonly set shopt source
  suspend times trap typeset ulimit umask unalias unset wait`.split(/\s+/),
);
const SHIMS_OWN = new Set(["call", "image", "progress"]);

/** No expansion can turn it into another name. */
const LITERAL_NAME = /^([\w./:+-]+|\[)$/;
const STRICT_MODE = /^set( +(-[eu]*o +(pipefail|errexit|nounset)|-[eu]+))+$/;
/** The shim's names, two that do harm when unset, `{fd}>file`, and a substitution with no fork. */
const HIDDEN_EFFECT = /__kiln_|POSIXLY_CORRECT|BASH_XTRACEFD|\{[^{}\s]+\}[<>]|\$\{[\s|]/;
/** A global's attributes are not compared, and a callback may run anything. */
const LASTING_OPTIONS = new Map(
  Object.entries({ local: /^-\w*g/, mapfile: /^-\w*C/, readarray: /^-\w*C/ }),
);

/** Nothing if the script could leave state that a comparison of variables would miss. */
export function tracesOf({ text, outline }: File): Traces | undefined {
  if (text.length > LONGEST || HIDDEN_EFFECT.test(text)) return undefined;
  const script = parse(text);
  let plain = !script.errors?.length;
  walk(script, (node, { forked }) => plain &&= forked || isPlain(node, text));
  if (!plain || outline.commands.some(jumpsTooFar)) return undefined;
  // Bash's own variables are in capitals, so any other word may name one of the script's.
  const words = text.match(/\b(?=\w*[a-z])[A-Za-z_]\w*/g) ?? [];
  const assigned = outline.commands.filter(({ node }) => !node.name)
    .flatMap(({ node }) => node.prefix.flatMap((item) => "name" in item ? [item.name] : []));
  return {
    variables: [...new Set([...words, ...assigned, "REPLY", "MAPFILE", "BASH_REMATCH"])],
    functions: outline.functions.map(({ name }) => name.value),
  };
}

/** It would reach the loop in which a subshell takes its later calls. */
function jumpsTooFar({ node: { name, args }, loops }: Outline["commands"][number]): boolean {
  return ["break", "continue"].includes(name?.value ?? "") &&
    !(Number(args[0]?.text ?? 1) <= loops);
}

function isPlain(node: SyntaxNode, text: string): boolean {
  switch (node.type) {
    case "Command": {
      const name = node.name?.text;
      if (name === undefined) return true;
      if (name === "set") return STRICT_MODE.test(text.slice(node.pos, node.end).trimEnd());
      const lasting = LASTING_OPTIONS.get(name);
      if (lasting) return !node.args.some(({ text }) => lasting.test(text));
      return LITERAL_NAME.test(name) && !OTHER_BUILTINS.has(name);
    }
    case "Function":
      return LITERAL_NAME.test(node.name.text) &&
        ![PLAIN_BUILTINS, OTHER_BUILTINS, SHIMS_OWN].some((names) => names.has(node.name.text));
    case "Statement":
      return !node.background;
    default:
      return node.type !== "Coproc" && node.type !== "ProcessSubstitution";
  }
}
