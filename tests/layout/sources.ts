import { globSync, statSync } from "node:fs";
import { sep } from "node:path";
import { parse } from "@babel/parser";
import { inCheckout } from "../../scripts/checkout.ts";

/** Every file of the product, by its path from the root with forward slashes. */
export const FILES = globSync("{lib,runners,examples}/**/*", { cwd: inCheckout() })
  .filter((file) => statSync(inCheckout(file)).isFile())
  .map((file) => file.replaceAll(sep, "/")).sort();

export const read = (file) => Deno.readTextFileSync(inCheckout(file));

/** Lists every node in the syntax tree of some TypeScript. */
export function nodesIn(text) {
  const nodes = [];
  (function visit(value) {
    if (typeof value !== "object" || value === null) return;
    if (value.type) nodes.push(value);
    Object.values(value).forEach(visit);
  })(parse(text, { sourceType: "module", plugins: ["typescript"], attachComment: false }).program);
  return nodes;
}

/** Lists the folders in the architecture page's first table, from the top layer down. */
export function layers() {
  return read("docs/architecture.md").split(/^## Folders$/m)[1].split(/^## /m)[0]
    .match(/(?<=^\| `)[\w/]+/gm);
}

/** Returns a file's row in that table, or -1 if its folder has none. */
export function layerOf(file, table) {
  return table.indexOf(file.match(/^(lib\/\w+|\w+)\//)[1]);
}
