import assert from "node:assert/strict";
import { posix } from "node:path";
import { parse } from "@babel/parser";
import { nodesOf } from "../../runners/javascript/inspect/parse.ts";
import { inCheckout } from "../../scripts/checkout.ts";

function filesIn(folder) {
  return [...Deno.readDirSync(inCheckout(folder))].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(`${folder}/${name}`) : `${folder}/${name}`
  );
}

/** Lazy and type-only imports too. */
function importsOf(file) {
  const text = Deno.readTextFileSync(inCheckout(file));
  return nodesOf(parse(text, { sourceType: "module", plugins: ["typescript"] }))
    .map(({ source }) => source?.value)
    .filter((specifier) => /^\..*\.ts$/.test(specifier))
    .map((specifier) => posix.join(posix.dirname(file), specifier));
}

const IMPORTS = ["lib", "runners", "examples"].flatMap(filesIn)
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) => importsOf(file).map((imported) => [file, imported]));

function circlesIn(edges) {
  const next = Map.groupBy(edges, ([from]) => from);
  const [circles, visited] = [new Set(), new Set()];
  const visit = (node, trail) => {
    if (trail.includes(node)) circles.add([...trail.slice(trail.indexOf(node)), node].join(" > "));
    if (visited.has(node)) return;
    visited.add(node);
    for (const [, to] of next.get(node) ?? []) visit(to, [...trail, node]);
  };
  for (const node of next.keys()) visit(node, []);
  return [...circles];
}

Deno.test("a folder imports only from those below it in the architecture page", () => {
  const page = Deno.readTextFileSync(inCheckout("docs/architecture.md"));
  const folders = page.split(/^## /m)[1].match(/(?<=^\| `)[\w/]+/gm);
  const rankOf = (file) => folders.indexOf(file.match(/^(lib\/\w+|\w+)\//)[1]);
  assert.ok(IMPORTS.some(([from, to]) => rankOf(from) < rankOf(to)));
  const astray = IMPORTS.filter(([from, to]) => rankOf(from) < 0 || rankOf(to) < rankOf(from));
  assert.deepEqual(astray, []);
});

Deno.test("no language imports from another", () => {
  const languageOf = (file) => file.match(/^runners\/(?!interpreter|diagnostics)(\w+)\//)?.[1];
  const crossing = IMPORTS.filter(([from, to]) =>
    languageOf(from) && languageOf(to) && languageOf(from) !== languageOf(to)
  );
  assert.deepEqual(crossing, []);
});

Deno.test("folders side by side import each other in no circle, at any depth", () => {
  const between = IMPORTS.flatMap((pair) => {
    const [from, to] = pair.map((file) => posix.dirname(file).split("/"));
    const fork = from.findIndex((step, index) => step !== to[index]);
    if (fork < 1 || fork >= to.length) return [];
    return [[from, to].map((steps) => steps.slice(0, fork + 1).join("/"))];
  });
  assert.deepEqual(circlesIn([["a", "b"], ["b", "a"]]), ["a > b > a"]);
  assert.deepEqual(circlesIn(between), []);
});
