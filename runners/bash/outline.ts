import { forEachChild, parse } from "unbash";
import type { Assignment, Command, Function as Definition, SyntaxNode } from "unbash";

/** Where a node lies. */
export interface Scope {
  /** The name of the innermost function around it. */
  inside?: string;
  /** It runs in a subshell, so what it sets is lost. */
  forked: boolean;
  /** How many loops lie around it, within its function. */
  loops: number;
}

/** What a script holds, in source order, read without running it. */
export interface Outline {
  functions: Definition[];
  commands: (Scope & { node: Command })[];
  assignments: Assignment[];
  /** Whatever may read the positional parameters. */
  positionals: (Scope & { node: SyntaxNode })[];
}

const FORKS = ["Subshell", "CommandExpansion", "ProcessSubstitution", "Coproc"];
const LOOPS = ["For", "ArithmeticFor", "Select", "While"];
const POSITIONAL = /^([1-9]\d*|[@*#]|BASH_ARGV)$/;

export function outlineOf(text: string): Outline {
  const outline: Outline = { functions: [], commands: [], assignments: [], positionals: [] };
  walk(parse(text), (node, scope) => {
    if (node.type === "Command") outline.commands.push({ ...scope, node });
    if (node.type === "Assignment") outline.assignments.push(node);
    if (node.type === "Function") outline.functions.push(node);
    if (isEscaped(node) || readsPositionals(node)) outline.positionals.push({ ...scope, node });
  });
  return outline;
}

/** Visits each node in source order. */
export function walk(
  node: SyntaxNode,
  visit: (node: SyntaxNode, scope: Scope) => void,
  scope: Scope = { forked: false, loops: 0 },
): void {
  visit(node, scope);
  if (isEscaped(node)) return;
  if (node.type === "Function") scope = { inside: node.name.value, forked: false, loops: 0 };
  else if (forks(node)) scope = { ...scope, forked: true };
  else if (LOOPS.includes(node.type)) scope = { ...scope, loops: scope.loops + 1 };
  forEachChild(node, (child) => walk(child, visit, scope));
}

/** Positions within escaped backticks are not those of the file. */
function isEscaped(node: SyntaxNode): boolean {
  return node.type === "Script" && node.source !== undefined;
}

function forks(node: SyntaxNode): boolean {
  if (node.type === "Pipeline") return node.commands.length > 1;
  return node.type === "Statement" ? Boolean(node.background) : FORKS.includes(node.type);
}

function readsPositionals(node: SyntaxNode): boolean {
  switch (node.type) {
    case "SimpleExpansion":
      return POSITIONAL.test(node.text.slice(1));
    case "ParameterExpansion":
      return POSITIONAL.test(node.parameter) || (node.prefix === "!" && !node.index);
    case "ArithmeticWord":
      return /\$\{?[1-9#]/.test(node.value);
    case "For":
    case "Select":
      return node.wordlist === undefined;
    case "Command":
      return ["eval", "getopts"].includes(node.name?.value ?? "");
    default:
      return false;
  }
}
