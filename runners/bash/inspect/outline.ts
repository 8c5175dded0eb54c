import { forEachChild, parse } from "unbash";
import type { Assignment, Command, Function as Definition, Redirect, SyntaxNode } from "unbash";

/** Where a node lies. */
export interface Scope {
  /** The name of the innermost function around it. */
  inside?: string;
  /** It runs in a subshell. */
  forked: boolean;
  /** The shell does not wait for it, because of an `&`. */
  background?: boolean;
}

/** What a script holds, in source order, read without running it. */
export interface ScriptOutline {
  functions: Definition[];
  commands: (Scope & { node: Command })[];
  assignments: Assignment[];
  redirects: Redirect[];
  /** The variables that it expands. */
  variables: Set<string>;
  /** Whatever may read the positional parameters. */
  positionals: (Scope & { node: SyntaxNode })[];
  /** It sets an ERR trap. */
  trapsErrors: boolean;
  /** It has a `>(command)`. */
  feedsProcess: boolean;
}

const FORKS = ["Subshell", "CommandExpansion", "ProcessSubstitution", "Coproc"];
const POSITIONAL = /^([1-9]\d*|[@*#]|BASH_ARGV)$/;

export function outlineScript(text: string): ScriptOutline {
  const outline: ScriptOutline = {
    functions: [],
    commands: [],
    assignments: [],
    redirects: [],
    variables: new Set(),
    positionals: [],
    trapsErrors: false,
    feedsProcess: false,
  };
  walk(parse(text), { forked: false }, (node, scope) => {
    if (node.type === "Command") outline.commands.push({ ...scope, node });
    if (node.type === "Assignment") outline.assignments.push(node);
    if (node.type === "Function") outline.functions.push(node);
    if (node.type === "Redirect") outline.redirects.push(node);
    if (node.type === "ProcessSubstitution" && node.operator === ">") outline.feedsProcess = true;
    const variable = variableOf(node);
    if (variable) outline.variables.add(variable);
    if (POSITIONAL.test(variable ?? "") || mayReadPositionals(node)) {
      outline.positionals.push({ ...scope, node });
    }
  });
  outline.trapsErrors = outline.commands.some(({ node: { name, args } }) =>
    name?.value === "trap" && args.some(({ text }) => text.toUpperCase() === "ERR")
  );
  return outline;
}

function walk(
  node: SyntaxNode,
  scope: Scope,
  visit: (node: SyntaxNode, scope: Scope) => void,
): void {
  visit(node, scope);
  if (isInEscapedBackticks(node)) return;
  if (node.type === "Function") scope = { inside: node.name.value, forked: false };
  else if (node.type === "Statement" && node.background) {
    scope = { ...scope, forked: true, background: true };
  } else if (forks(node)) scope = { ...scope, forked: true };
  forEachChild(node, (child) => walk(child, scope, visit));
}

/** The positions within such a script are not those of the file, so it is left unread. */
function isInEscapedBackticks(node: SyntaxNode): boolean {
  return node.type === "Script" && node.source !== undefined;
}

function forks(node: SyntaxNode): boolean {
  if (node.type === "Pipeline") return node.commands.length > 1;
  return FORKS.includes(node.type);
}

function variableOf(node: SyntaxNode): string | undefined {
  switch (node.type) {
    case "SimpleExpansion":
      return node.text.slice(1);
    case "ParameterExpansion":
      return node.parameter;
    case "ArithmeticWord":
      // The parser leaves `n`, `$n` and `${n}` as one word. A bare number is no variable.
      return node.value.match(/^(?:\$\{?|(?=\D))(\w+|#)/)?.[1];
  }
}

function mayReadPositionals(node: SyntaxNode): boolean {
  switch (node.type) {
    case "ParameterExpansion":
      return node.prefix === "!" && !node.index;
    case "For":
    case "Select":
      return node.wordlist === undefined;
    case "Command":
      return ["eval", "getopts"].includes(node.name?.value ?? "");
    default:
      return isInEscapedBackticks(node);
  }
}
