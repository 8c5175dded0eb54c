import { isBuiltin } from "node:module";
import type { File, Node } from "@babel/types";
import type { Program } from "../../runner.ts";
import { isRelative, localCandidates } from "../specifiers.ts";
import { nodesOf, parse, type SourceFile } from "./parse.ts";

export interface Import {
  specifier: string;
  /** The file cannot even start without it. */
  needed: boolean;
}

function literal(node: Node | null | undefined): string | undefined {
  if (node?.type === "StringLiteral") return node.value;
  if (node?.type !== "TemplateLiteral" || node.expressions.length > 0) return undefined;
  return node.quasis[0].value.cooked ?? undefined;
}

function specifierOf(node: Node): string | undefined {
  switch (node.type) {
    case "ImportDeclaration":
    case "ExportAllDeclaration":
    case "ExportNamedDeclaration":
    case "ImportExpression":
      return literal(node.source);
    case "TSExternalModuleReference":
      return literal(node.expression);
    case "CallExpression":
      return node.callee.type === "Identifier" && node.callee.name === "require"
        ? literal(node.arguments[0])
        : undefined;
  }
}

/** Lists the names that are used as values. TypeScript drops an import that has none of them. */
function valueNames(nodes: Node[]): Set<string> {
  const erased = new Set<Node>();
  for (const node of nodes) {
    if (erased.has(node)) continue;
    if (
      /^(ImportDeclaration|TS(Type(?!Assertion)|Interface|ClassImplements|Declare))/.test(node.type)
    ) {
      for (const inner of nodesOf(node)) erased.add(inner);
    }
  }
  return new Set(
    nodes.flatMap((node) => node.type === "Identifier" && !erased.has(node) ? [node.name] : []),
  );
}

/** Lists the imports that are written as literals. */
export function importsOf(tree: File, typed: boolean): Import[] {
  const nodes = nodesOf(tree);
  let values: Set<string> | undefined;
  const initialisers = new Set(
    tree.program.body.flatMap((statement) =>
      statement.type === "VariableDeclaration" ? statement.declarations.map(({ init }) => init) : []
    ),
  );
  const isNeeded = (node: Node): boolean => {
    if (node.type === "CallExpression") return initialisers.has(node);
    if ("exportKind" in node) return node.exportKind !== "type";
    if (node.type !== "ImportDeclaration") return node.type.startsWith("Export");
    if (!typed || node.specifiers.length === 0) return node.importKind !== "type";
    values ??= valueNames(nodes);
    return node.importKind !== "type" &&
      node.specifiers.some(({ local }) => values!.has(local.name));
  };
  return nodes.flatMap((node) => {
    const specifier = specifierOf(node);
    return specifier === undefined ? [] : [{ specifier, needed: isNeeded(node) }];
  });
}

export function localImports(file: SourceFile): string[] {
  if (file.path.endsWith(".json")) return [];
  return importsOf(parse(file), file.typed)
    .filter(({ specifier }) => isRelative(specifier))
    .flatMap(({ specifier }) => localCandidates(specifier, file.path));
}

/** Lists what a tool's files import from packages. `typed` tells whether its own file is TypeScript. */
export function packageImports({ path = "", source, files }: Program, typed: boolean): string[] {
  const captured = Object.entries(files).filter(([path]) => !path.endsWith(".json"))
    .map(([path, source]) => ({ path, source, typed: /\.[cm]?ts$/i.test(path) }));
  return [{ path: path || (typed ? "tool.ts" : "tool.js"), source, typed }, ...captured]
    .flatMap((file) => importsOf(parse(file), file.typed)).map(({ specifier }) => specifier)
    .filter((specifier) => !isRelative(specifier) && !isBuiltin(specifier));
}
