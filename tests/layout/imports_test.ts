import assert from "node:assert/strict";
import { posix } from "node:path";
import { FILES, layerOf, layers, nodesIn, read } from "./sources.ts";

/** Lists a module's relative imports, the lazy and type-only ones included. */
function importsIn(text) {
  return nodesIn(text).map(({ source }) => source?.value)
    .filter((specifier) => /^\..*\.ts$/.test(specifier));
}

const IMPORTS = FILES.filter((file) => file.endsWith(".ts")).flatMap((file) =>
  importsIn(read(file)).map((specifier) => [file, posix.join(posix.dirname(file), specifier)])
);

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
  const table = layers();
  const rankOf = (file) => layerOf(file, table);
  assert.ok(IMPORTS.some(([from, to]) => rankOf(from) < rankOf(to)));
  const upward = IMPORTS.filter(([from, to]) => rankOf(from) < 0 || rankOf(to) < rankOf(from));
  assert.deepEqual(upward, []);
});

Deno.test("no language imports from another", () => {
  const languageOf = (file) =>
    file.match(/^runners\/(?!command|interpreter|diagnostics)(\w+)\//)?.[1];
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

Deno.test("every form of import is seen", () => {
  const text = `import type { A } from "./a.ts"; export * from "./b.ts";
    type C = import("./c.ts").C; await import("./d.ts");`;
  assert.deepEqual(importsIn(text), ["./a.ts", "./b.ts", "./c.ts", "./d.ts"]);
});

Deno.test("files import each other in no circle", () => {
  assert.deepEqual(circlesIn(IMPORTS), []);
});

Deno.test("every file of lib/ is in a folder", () => {
  assert.ok(FILES.includes("lib/errors/failure.ts"));
  assert.deepEqual(FILES.filter((file) => posix.dirname(file) === "lib"), []);
});
