import assert from "node:assert/strict";
import { runnerFor } from "../../../runners/mod.ts";

async function infer(source, language = "typescript", files = {}) {
  const runner = await runnerFor(language);
  const program = { source, files, entryPoint: "main", dependencies: [], keepAlive: false };
  return (await runner.inspect(program, {})).schema;
}

const string = { type: "string" };
const number = { type: "number" };
const object = (properties, ...required) => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
});
const closed = (...args) => ({ ...object(...args), additionalProperties: false });

const PRELUDE = `enum Size { Small = "s", Large = "l" }
  enum Level { Low, High = 5, Higher }
  const MODES = ["a", "b"] as const;
  interface Point { x: number; y?: number }
  type Box<T = string> = { value: T };`;

const TYPES = [
  [`string | null`, { anyOf: [string, { type: "null" }] }],
  [`"a" | "b"`, { type: "string", enum: ["a", "b"] }],
  [`number | bigint`, number],
  [`readonly string[]`, { type: "array", items: string }],
  [`Array<unknown>`, { type: "array", items: {} }],
  [`[string, number?]`, { type: "array", prefixItems: [string, number], minItems: 1, maxItems: 2 }],
  [`Record<string, number>`, { type: "object", additionalProperties: number }],
  [`Record<Size, number>`, object({ s: number, l: number }, "s", "l")],
  [`Level | -1`, { type: "number", enum: [0, 5, 6, -1] }],
  [`Size.Large`, { type: "string", enum: ["l"] }],
  [`(typeof MODES)[number]`, { type: "string", enum: ["a", "b"] }],
  [`Partial<Omit<Point, "y">>`, object({ x: number })],
  [`Point & Box`, object({ x: number, y: number, value: string }, "x", "value")],
  [`Box<Box<number>>`, object({ value: object({ value: number }, "value") }, "value")],
];

Deno.test("TypeScript's types become their schemas", async () => {
  for (const [type, schema] of TYPES) {
    const inferred = await infer(`${PRELUDE} export function main(args: { a: ${type} }) {}`);
    assert.deepEqual(inferred, closed({ a: schema }, "a"), type);
  }
});

Deno.test("comments, defaults and imported types are read", async () => {
  const source = `import type { Base } from "./base.ts";
    interface Args extends Base {
      /** How many. */
      limit: number;
      tag: string | undefined;
    }
    /** @param args.name - Whom to greet. */
    const run = async ({ name, limit = 10 }: Args, _context: unknown) => name + limit;
    export default run;`;
  const files = { "base.ts": `export interface Base { name: string }` };
  assert.deepEqual(
    await infer(source, "typescript", files),
    closed({
      name: { ...string, description: "Whom to greet." },
      limit: { ...number, description: "How many.", default: 10 },
      tag: string,
    }, "name"),
  );
});

Deno.test("a recursive type is a definition", async () => {
  const tree = object({ children: { type: "array", items: { $ref: "#/$defs/Tree" } } }, "children");
  assert.deepEqual(
    await infer(`interface Tree { children: Tree[] } function main(tree: Tree) {}`),
    { ...tree, additionalProperties: false, $defs: { Tree: tree } },
  );
});

Deno.test("JSDoc gives types in JavaScript", async () => {
  const source = `/**
     * @typedef {Object} Row
     * @property {?string} id
     */
    /**
     * Mails me@example.test.
     * @param {Object} args
     * @param {number} [args.n=2] - How
     *   many.
     * @param {Array.<Row>} args.rows
     * @param {Object[]} args.pairs
     * @param {"*"|"b"} args.pairs[].key
     * @returns {string}
     */
    module.exports = function (args) { return args.n; };`;
  const row = object({ id: { anyOf: [string, { type: "null" }] } }, "id");
  const pair = object({ key: { ...string, enum: ["*", "b"] } }, "key");
  assert.deepEqual(
    await infer(source, "javascript"),
    closed(
      {
        n: { ...number, description: "How many.", default: 2 },
        rows: { type: "array", items: row },
        pairs: { type: "array", items: pair },
      },
      "rows",
      "pairs",
    ),
  );
  for (const doc of ["{{n: number}} args", "{number} args.n"]) {
    const inline = `/** @param ${doc} */ export const main = ({ n }) => n;`;
    assert.deepEqual(await infer(inline, "javascript"), closed({ n: number }, "n"));
  }
});

Deno.test("defaults alone give types, and no parameter gives no properties", async () => {
  assert.deepEqual(
    await infer(`function main({ n = 1, loud = false } = {}) {}`, "javascript"),
    closed({ n: { ...number, default: 1 }, loud: { type: "boolean", default: false } }),
  );
  const sources = [
    `function main() {}`,
    `const main = (_args, { progress }) => progress(1)`,
    `function main() { return { arguments: 1 }.arguments; }`,
    `function main(args) { return { args: 1 }; }`,
    `function main() { return (function () { return arguments.length; })(); }`,
  ];
  for (const source of sources) {
    assert.deepEqual(await infer(source, "javascript"), object({}));
  }
});

const doubling = Array.from({ length: 40 }, (_, i) => `type T${i} = [T${i + 1}, T${i + 1}];`);

const UNINFERABLE = [
  `function main(args) { return args.n; }`,
  `function main({ n }) {}`,
  `function main(args: any) { return args.n; }`,
  `function main(a: number, b: Date) {}`,
  `function main(...all: object[]) {}`,
  `function main() { return arguments[0]; }`,
  `function main(args: { when: Date }) {}`,
  `function main(args: { run(): void }) {}`,
  `function main(args: { a: 1 } | { b: 1 }) {}`,
  `function main(args: { a: string } & { a: "x" }) {}`,
  `import type { Record } from "other"; function main(args: Record<string, 1>) {}`,
  `enum E { A = 1 << 2 } function main(args: { e: E }) {}`,
  `/** @param {{a: number}} args */ function main(args) { return args.b; }`,
  `export const main = wrap((args: { n: number }) => 1);`,
  `type A = A | string; function main(args: { a: A }) {}`,
  `${doubling.join("")} type T40 = 1; function main(args: { a: T0 }) {}`,
];

Deno.test("what cannot be read exactly asks for a schema", async () => {
  for (const source of UNINFERABLE) await assert.rejects(infer(source), /"input_schema"/, source);
});
