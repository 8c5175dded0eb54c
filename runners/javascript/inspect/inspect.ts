import type { Function as FunctionNode, Node } from "@babel/types";
import { isBuiltin } from "node:module";
import { Failure, messageOf } from "../../../lib/errors/failure.ts";
import { isJsonObject, type JsonObject } from "../../../lib/json/exact.ts";
import { stripBom } from "../../../lib/text/normalize.ts";
import type { Inspection } from "../../runner.ts";
import { isRelative, localCandidates, missingFile, unimportable } from "../specifiers.ts";
import { findEntry, isFunction, lineCalling } from "./entry.ts";
import { importsOf } from "./imports.ts";
import { inferSchema } from "./infer.ts";
import { nodesOf, parse, type SourceFile } from "./parse.ts";
import { type Found, nameOf, Scope } from "./scope.ts";

export interface Tool {
  files: SourceFile[];
  entry: string;
  entryPoint: string;
  /** The names of the declared packages. */
  dependencies: string[];
}

function importProblem(specifier: string, from: string, tool: Tool): string | undefined {
  if (isRelative(specifier)) {
    const candidates = localCandidates(specifier, from);
    const captured = tool.files.some(({ path }) => candidates.includes(path));
    return captured ? undefined : missingFile(specifier, from);
  }
  return isBuiltin(specifier) ? undefined : unimportable(specifier, tool.dependencies);
}

/** The function computes with its one parameter, or types it, as a string or a number. */
function takesScalar(entry: FunctionNode, name: string): boolean {
  const typed = nodesOf(entry.params[0]).find(({ type }) => type === "TSTypeAnnotation");
  if (typed?.type === "TSTypeAnnotation") {
    return /^TS(String|Number|Boolean)Keyword$/.test(typed.typeAnnotation.type);
  }
  const isIt = (node: Node): boolean => node.type === "Identifier" && node.name === name;
  const nodes = nodesOf(entry.body);
  const operands = nodes.flatMap((node): Node[] => {
    if (node.type === "TemplateLiteral") return node.expressions;
    const computes = node.type === "BinaryExpression" && /^[-+*/%<>]/.test(node.operator);
    return computes ? [node.left, node.right] : [];
  });
  // Any other mention may unpack it, or be another variable of that name.
  return operands.some(isIt) && nodes.filter(isIt).every((node) => operands.includes(node));
}

/** `main(a, b)` would otherwise take the arguments object and the context, with no error. */
function refuseSpreadArguments({ node }: Found, name: string, schema: JsonObject): void {
  const { properties } = schema;
  if (!isFunction(node) || !isJsonObject(properties)) return;
  const names = node.params.map((parameter) =>
    nameOf(parameter.type === "AssignmentPattern" ? parameter.left : parameter) ?? ""
  );
  if (/^(context|ctx)$/.test(names[1])) names.length = 1;
  if (names.length === 0 || !names.every((each) => Object.hasOwn(properties, each))) return;
  if (names.length === 1 && !takesScalar(node, names[0])) return;
  const list = names.join(", ");
  throw new Failure(
    `${name}(${list}) would not get its arguments one by one: they come in one object. ` +
      `Write ${name}({ ${list} }).`,
  );
}

function checkJson({ path, source }: SourceFile): void {
  try {
    JSON.parse(stripBom(source));
  } catch (error) {
    throw new Failure(`${path} is not valid JSON: ${messageOf(error)}`);
  }
}

/** Checks a tool without running it. Without `schema`, infers the one that its signature shows. */
export function inspect(tool: Tool, schema?: JsonObject): Inspection {
  const scopes = new Map<string, Scope>();
  for (const file of tool.files) {
    if (file.path.endsWith(".json")) {
      checkJson(file);
      continue;
    }
    const tree = parse(file);
    scopes.set(file.path, new Scope(file.path, tree, scopes));
    const problems = importsOf(tree, file.typed).filter(({ needed }) => needed)
      .flatMap(({ specifier }) => importProblem(specifier, file.path, tool) ?? []);
    if (problems.length > 0) throw new Failure([...new Set(problems)].slice(0, 10).join("\n"));
  }
  const entry = findEntry(scopes.get(tool.entry)!, tool.entryPoint);
  if (schema) refuseSpreadArguments(entry, tool.entryPoint, schema);
  const calledAt = lineCalling(scopes.get(tool.entry)!, tool.entryPoint);
  return { schema: schema ?? inferSchema(entry), calledAt };
}
