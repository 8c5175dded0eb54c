import type { Node } from "@babel/types";
import { findEntry, isFunction } from "../inspect/entry.ts";
import { nodesOf, type SourceFile, type Tool } from "../inspect/parse.ts";
import { nameOf, scopesOf } from "../inspect/scope.ts";
import { ENTRY_WRAPPER } from "../shim/messages.ts";

/**
 * Returns the file that defines the entry point, with that function passed through the shim's
 * wrapper, which makes it run once however the source calls it. Returns nothing if the source
 * cannot call it, because it calls nothing but `require` outside that function.
 */
export function wrapEntryPoint({ files, entry, entryPoint }: Tool): SourceFile | undefined {
  const scopes = scopesOf(files);
  const { node, scope } = findEntry(scopes.get(entry)!, entryPoint);
  const inside = new Set(nodesOf(node));
  const callsOutside = scopes.values().flatMap(({ tree }) => nodesOf(tree))
    .some((other) => "callee" in other && nameOf(other.callee) !== "require" && !inside.has(other));
  if (!callsOutside) return undefined;
  const file = files.find(({ path }) => path === scope.path)!;
  const source = wrap(file.source, node, scope.tree.program.body[0]);
  return source === undefined ? undefined : { ...file, source };
}

function wrap(source: string, node: Node, firstStatement: Node): string | undefined {
  const surround = (before: string, after: string): string =>
    source.slice(0, node.start!) + before + source.slice(node.start!, node.end!) + after +
    source.slice(node.end!);
  if (node.type === "FunctionDeclaration") {
    if (!node.id) return undefined;
    // A declaration is hoisted, so it is replaced before any other statement runs.
    const at = firstStatement.start!;
    const { name } = node.id;
    return `${source.slice(0, at)};${name} = ${ENTRY_WRAPPER}(${name});${source.slice(at)}`;
  }
  if (node.type === "ObjectMethod") {
    const key = JSON.stringify(nameOf(node.key));
    return surround(`${key}: ${ENTRY_WRAPPER}({`, `}[${key}])`);
  }
  const isValue = isFunction(node) || node.type === "CallExpression";
  return isValue ? surround(`${ENTRY_WRAPPER}(`, ")") : undefined;
}
