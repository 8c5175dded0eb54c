import type { Node } from "@babel/types";
import { isJsonObject } from "../../../lib/json/exact.ts";
import type { DeclaredParameter, ParserOutline } from "../../command/schema.ts";
import { dotted, follow, isFunction } from "./entry.ts";
import { importsOf } from "./imports.ts";
import { literalValue } from "./literals.ts";
import { nodesOf } from "./parse.ts";
import { nameOf, type Scope } from "./scope.ts";

/** The packages through which a program may read its command line without naming `argv`. */
const PARSER_PACKAGES = /^(npm:)?(commander|yargs|meow|cac|arg|citty)\b/;

/** Tells whether running the file would do more than declare things. */
export function doesWork({ tree }: Scope): boolean {
  return tree.program.body.some((node) =>
    node.type.endsWith("Statement") && node.type !== "EmptyStatement" &&
    !(node.type === "ExpressionStatement" && node.expression.type === "AssignmentExpression")
  );
}

export function readsCommandLine({ tree }: Scope, parts: Node[] = [tree]): boolean {
  const names = /^(process\.(argv|stdin)|Deno\.(args|stdin)|(\w+\.)?parseArgs|argv)$/;
  const reads = (node: Node): boolean => names.test(dotted(node) ?? "") || opensStdin(node);
  return parts.flatMap(nodesOf).some(reads) ||
    importsOf(tree, false).some(({ specifier }) => PARSER_PACKAGES.test(specifier));
}

/**
 * Tells whether `main` gets its input from the command line, and not from its parameters. A function
 * tool may name `process.argv` too, in the `if` with which it tells whether it is run as a program.
 */
export function isProgramMain(main: Node, scope: Scope): boolean {
  if (!isFunction(main) || main.params.length > 0 || !doesWork(scope)) return false;
  const { body } = scope.tree.program;
  return readsCommandLine(scope, body.filter(({ type }) => type !== "IfStatement"));
}

function opensStdin(node: Node): boolean {
  if (node.type === "StringLiteral") return node.value === "/dev/stdin";
  return node.type === "CallExpression" && /\bread\w*$/.test(dotted(node.callee) ?? "") &&
    literalValue(node.arguments[0] ?? null) === 0;
}

/** Reads the file's one call of Node's `parseArgs`, if its options are written out. */
export function readParseArgs(scope: Scope): ParserOutline | undefined {
  const { tree } = scope;
  if (!importsOf(tree, false).some(({ specifier }) => /^(node:)?util$/.test(specifier))) return;
  const [call, ...others] = nodesOf(tree).filter((node) => node.type === "CallExpression")
    .filter(({ callee }) => /(^|\.)parseArgs$/.test(dotted(callee) ?? ""));
  const resolve = (node?: Node): Node | undefined => node && follow({ node, scope })?.node;
  const config = others.length === 0 && membersOf(resolve(call?.arguments[0]));
  if (!config || (config.has("args") && !isWholeCommandLine(resolve(config.get("args"))))) return;
  const options = config.has("options") ? membersOf(resolve(config.get("options"))) : new Map();
  if (!options) return;
  const setting = (name: string): unknown => literalValue(config.get(name) ?? null);
  const parameters: DeclaredParameter[] = [];
  for (const [name, node] of options) {
    const parameter = readOption(name, node, setting("allowNegative") === true);
    if (!parameter) return;
    parameters.push(parameter);
  }
  if (setting("allowPositionals") ?? setting("strict") === false) {
    const schema = {
      type: "array",
      items: { type: "string" },
      description: "Its positional words",
    };
    parameters.push({ name: "args", form: "values", schema });
  }
  const readsStdin = nodesOf(tree).some((node) => nameOf(node) === "stdin" || opensStdin(node));
  return { parser: "parseArgs", parameters, readsStdin };
}

function readOption(name: string, node: Node, negatable: boolean): DeclaredParameter | undefined {
  const members = [...membersOf(node) ?? []].map(([key, value]) => [key, literalValue(value)]);
  const { type, multiple, description, default: initial } = Object.fromEntries(members);
  const notes = {
    ...typeof description === "string" && { description },
    ...initial && !isJsonObject(initial) && { default: initial },
  };
  const named = { name: name.replaceAll("-", "_"), flag: `--${name}` };
  if (type === "boolean") {
    const off = negatable && { off: `--no-${name}` };
    return { ...named, ...off, form: "switch", schema: { type, ...notes } };
  }
  if (type !== "string") return undefined;
  const schema = multiple ? { type: "array", items: { type } } : { type };
  return { ...named, form: "value", schema: { ...schema, ...notes } };
}

function membersOf(node?: Node): Map<string, Node> | undefined {
  if (node?.type !== "ObjectExpression") return undefined;
  const members = new Map<string, Node>();
  for (const property of node.properties) {
    if (property.type !== "ObjectProperty" || property.computed) return undefined;
    members.set(nameOf(property.key)!, property.value);
  }
  return members;
}

function isWholeCommandLine(node?: Node): boolean {
  if (node?.type !== "CallExpression") return node !== undefined && dotted(node) === "Deno.args";
  return dotted(node.callee) === "process.argv.slice" && literalValue(node.arguments[0]) === 2;
}
