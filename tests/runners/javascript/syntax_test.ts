import assert from "node:assert/strict";
import { typescript } from "../../../runners/javascript/runner.ts";
import { load } from "../../support/runner.ts";

/** Each gives 7. */
const ENTRY_POINTS = {
  "a top-level function": `function main() { return 7; }`,
  "a top-level function in a module": `import "node:path"; const main = async () => 7;`,
  "a default function": `export default async function run() { return 7; }`,
  "a nameless default": `export default function () { return 7; }\n[1].forEach(() => {});`,
  "a default arrow": `export default () => 7`,
  "a default object": `export default { n: 7, main() { return this.n; } };`,
  "a renamed export": `const run = () => 7; export { run as main };`,
  "module.exports": `module.exports = function () { return 7; };`,
  "a member of module.exports": `const run = () => 7; module.exports = { main: run };`,
  "exports in sloppy code": `exports.main = () => { with ({ n: 07 }) return n; };`,
  "module.exports after an await": `const n = await 7; module.exports.main = () => n;`,
  "its own require": `import { createRequire } from "module";
    const require = createRequire(import.meta.url);
    export const main = () => require("path").basename("a/7") * 1;`,
  "the word export in a string": "const text = `\nexport const`;\n" +
    `export const main = () => text.indexOf(" ");`,
  "a dynamic import": `async function main() { return (await import("util")).format(7) * 1; }`,
  "a decorator": `const seven = () => () => 7; class A { @seven n() {} }
    export const main = () => new A().n();`,
};

for (const [title, source] of Object.entries(ENTRY_POINTS)) {
  Deno.test(`JavaScript runs with ${title}`, async () => {
    await using tool = await load("javascript", source);
    assert.deepEqual([await tool.result(), await tool.result()], [7, 7]);
  });
}

const TYPESCRIPT = {
  "enums, namespaces, parameter properties, satisfies and using": `
    const enum Step { One = 1, Two }
    namespace Maths { export const four: number = 4; }
    abstract class Base { constructor(protected readonly n: number) {} }
    class Box extends Base { get value() { return <number> this.n; } }
    declare const absent: string;
    let total = await Promise.resolve(0);
    export function main() {
      { using _ = { [Symbol.dispose]() { total += Step.One; } }; }
      return (total + new Box(Step.Two).value + Maths.four) satisfies number;
    }`,
  "decorators and accessors": `
    const double = (method: () => number) => function (this: A) { return 2 * method.call(this); };
    class A { accessor n = 3.5; @double get7(): number { return this.n; } }
    export const main = () => new A().get7();`,
  "parameter decorators": `
    let seen = 0;
    const note = (_target: object, _key: string, index: number) => { seen = index + 6; };
    class A { run(_a: number, @note _b: number) {} }
    export const main = () => seen;`,
  "import and export assignments": `import path = require("node:path");
    export = { main: (): number => Number(path.basename("a/7")) };`,
  "imports of types alone": `import type { A } from "absent"; import { B } from "./absent.ts";
    function main(_a: A, _b: B) { return 7; }`,
  "a type among imported values": `import { basename, ParsedPath } from "node:path";
    export const main = (_: ParsedPath) => Number(basename("a/7"));`,
  "exported types":
    `interface A {} type B = 1; const main = () => 7; export { A, main }; export default B;`,
  "a long source": `${"// A comment.\n".repeat(1_000)}export const main = (): number => 7;`,
};

for (const [title, source] of Object.entries(TYPESCRIPT)) {
  Deno.test(`TypeScript runs with ${title}`, async () => {
    await using tool = await load("typescript", source);
    assert.equal(await tool.result(), 7);
  });
}

Deno.test("local imports keep live bindings, cycles and JSON", async () => {
  const files = {
    "lib/count.ts": `import { step } from "../tools/tool.ts";
      export let count: number = 0;
      export const add = () => count += step();`,
    "lib/index.js": `exports.name = require("../data.json").name;`,
    "data.json": `\ufeff{"name": "kiln"}`,
  };
  const source = `import { add, count } from "../lib/count.js";
    import data from "../data.json" with { type: "json" };
    import { name } from "../lib";
    export function step() { return 2; }
    export function main() { add(); data.name += "!"; return [count, name, data.name]; }`;
  await using tool = await load("typescript", source, { path: "tools/tool.ts", files });
  for (let i = 0; i < 4; i++) assert.deepEqual(await tool.result(), [2, "kiln", "kiln!"]);
  const file = { path: "tools/tool.ts", entryPath: "tools/tool.ts", source };
  const wanted = await typescript.localImports(file, await typescript.locate({}));
  assert.deepEqual(Object.keys(files).filter((path) => !wanted.includes(path)), []);
});

const REFUSED = [
  ["javascript", `function main(n: number) {}`, /line 1, column 16: .*"typescript"/],
  ["typescript", `const main = 1;`, /no top-level function "main"/],
  ["typescript", `export function mian() {}`, /Did you mean "mian"/],
  ["typescript", `import { z } from "npm:zod@4"; const main = () => z;`, /Add "zod@4" to/],
  ["javascript", `const yaml = require("yaml/x"); function main() {}`, /Add "yaml" to/],
  ["javascript", `import "https://example.test/a.js"; function main() {}`, /Cannot import/],
  ["javascript", `import "./a.js"; function main() {}`, /source_path/],
  ["typescript", `const main = () => ${"(".repeat(50_000)}1`, /nested too deeply/],
];

Deno.test("what cannot run is refused with the remedy", async () => {
  for (const [language, source, message] of REFUSED) {
    await assert.rejects(load(language, source), message);
  }
});

Deno.test("parameters that the schema does not name are refused", async () => {
  const schema = { type: "object", properties: { word: {}, times: {} } };
  for (
    const source of [
      `function main(text: string, count: number) {}`,
      `function main(w, n) { return w + n; }`,
    ]
  ) {
    await assert.rejects(
      load("typescript", source, { schema }),
      /the schema has word, times/,
    );
  }
  await using tool = await load("typescript", `const main = (word, ctx) => word.word;`, { schema });
  assert.equal(await tool.result({ word: "a" }), "a");
});
