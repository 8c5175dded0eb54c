import type { File } from "@babel/types";
import { nodesOf } from "./parse.ts";

/** These mean something else in a function's body than they do in a module, or nothing at all. */
const NEEDS_MODULE =
  /^(Import\w*|Export(Default|All)Declaration|TS(Export|Import)\w+|MetaProperty|ThisExpression|InterpreterDirective)$/;

/**
 * Rewrites a module that imports nothing as a strict script with the same lines, whose entry point
 * is then a top-level name. Deno takes as long to load a module as a whole call should. Returns
 * nothing if the rewrite could change what the code does.
 */
export function withoutExports(source: string, tree: File): string | undefined {
  const exports = tree.program.body.filter((node) => node.type === "ExportNamedDeclaration");
  if (exports.length === 0 || exports.some(({ declaration }) => !declaration)) return undefined;
  if (nodesOf(tree).some(({ type }) => NEEDS_MODULE.test(type))) return undefined;
  let [script, copied] = ['"use strict";', 0];
  for (const { start } of exports) {
    if (!source.startsWith("export", start!)) return undefined;
    // The semicolon ends the statement before, as the keyword did.
    script += `${source.slice(copied, start!)};     `;
    copied = start! + "export".length;
  }
  return script + source.slice(copied);
}
