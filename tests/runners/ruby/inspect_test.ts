import assert from "node:assert/strict";
import { ruby } from "../../../runners/ruby/runner.ts";
import { scratch } from "../../support/scratch.ts";
import { test } from "./running.ts";
let interpreter;

async function inspect(source, { schema, ...fields } = {}) {
  interpreter ??= await ruby.locate({});
  const program = { source, files: {}, entryPoint: "main", dependencies: [], ...fields };
  return await ruby.inspect(program, { interpreter, schema });
}

test("inspection runs none of the source", async () => {
  using space = scratch();
  const write = `File.write(${JSON.stringify(`${space.root}/ran`)}, "")`;
  await inspect(
    `#!/usr/bin/ruby -rnothing\nBEGIN { ${write} }\nEND { ${write} }\n${write}\ndef main; end`,
  );
  assert.throws(() => Deno.statSync(`${space.root}/ran`));
});

test("a syntax error has its place", async () => {
  await assert.rejects(inspect('def main\n  "é" + )\nend'), /line 2, column \d+[^]*\^/);
  await assert.rejects(inspect("def main\n  1\n"), /Syntax error at line 2\b/);
  await assert.rejects(inspect("def main\n  break\nend"), /Syntax error at line 2\b/);
  await assert.rejects(inspect("# coding: nothing\ndef main; end"), /Syntax error at line 1\b/);
  const files = { "a.rb": "def (" };
  await assert.rejects(inspect("def main; end", { path: "t.rb", files }), /a\.rb, line 1/);
});

test("the entry point is a method that can be called", async () => {
  await assert.rejects(inspect("def mian; end"), /no method "main".*Did you mean "mian"/);
  await assert.rejects(inspect("class A; def self.main; end; end"), /It defines A\.main/);
  await assert.rejects(inspect("def main(a:) end", { callStyle: "object" }), /one positional/);
  const schema = { type: "object" };
  assert.equal((await inspect("def f(a:) end\nalias main f", { schema })).callStyle, "keywords");
  assert.equal((await inspect("def main(args) end", { schema })).callStyle, "object");
});

test("a schema is inferred from YARD comments and defaults", async () => {
  const { callStyle, schema } = await inspect(`# Finds things.
# @param query [String] What to
#   look for
# @param [Array<Integer, nil>] ids
# @param weights [Hash{String => Float}]
# @param after [String]
# @return [Array]
def main(query:, ids:, weights: {}, after: nil, limit: 1_000, unit: "m", exact: false) end`);
  assert.equal(callStyle, "keywords");
  assert.deepEqual(schema, {
    type: "object",
    properties: {
      query: { type: "string", description: "What to look for" },
      ids: { type: "array", items: { type: ["integer", "null"] } },
      weights: { type: "object", additionalProperties: { type: "number" } },
      after: { type: ["string", "null"] },
      limit: { type: "number", default: 1000 },
      unit: { type: "string", default: "m" },
      exact: { type: "boolean", default: false },
    },
    required: ["query", "ids"],
    additionalProperties: false,
  });
  assert.deepEqual((await inspect("def main; end")).schema.properties, {});
  const lone = await inspect("# @param n [Integer]\ndef main(n) end");
  assert.deepEqual([lone.callStyle, lone.schema.required], ["keywords", ["n"]]);
});

test("what is uncertain asks for a schema", async () => {
  const sources = [
    "def main(args) end",
    "def main(**args) end",
    "def main(n:) end",
    "# @param day [Date]\ndef main(day:) end",
  ];
  for (const source of sources) await assert.rejects(inspect(source), /input_schema/, source);
});
