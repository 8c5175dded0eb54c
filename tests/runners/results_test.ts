import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parseExact, stringifyExact } from "../../lib/json/exact.ts";
import { everyLanguage } from "./contract.ts";

const text = fc.string({ unit: "binary" });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      fc.constantFrom(null, true, false),
      text,
      fc.string(),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.bigInt(),
      fc.integer(),
    ),
    fc.array(tie("value")),
    fc.dictionary(fc.oneof(text, fc.constantFrom("__proto__", "a", "")), tie("value")),
  ),
}));

everyLanguage("any JSON value returns unchanged", "echoes", async (load) => {
  await using tool = await load();
  await fc.assert(
    fc.asyncProperty(value, async (value) => {
      const args = parseExact(stringifyExact({ value }));
      assert.deepEqual(await tool.result(args), args);
    }),
    { seed: 20, numRuns: 60 },
  );
});

everyLanguage("integers keep every digit both ways", "echoes", async (load) => {
  await using tool = await load();
  const args = { id: 1915883588174806058n, vast: -(7n ** 9_000n) };
  assert.deepEqual(await tool.result(args), args);
});

everyLanguage("large arguments and results pass whole", "echoes", async (load) => {
  await using tool = await load();
  for (const text of ["x".repeat(200_000), "y ".repeat(500_000), "漢😀".repeat(100_000)]) {
    assert.ok((await tool.result({ text })).text === text);
  }
});

everyLanguage("shell syntax in an argument arrives as typed", "returnsText", async (load) => {
  await using tool = await load();
  const text = "it's '$(pwd)' `id` \"$HOME\" \\n %s *";
  assert.equal(await tool.result({ text }), text);
});

everyLanguage("a computed integer keeps every digit", "factorial", async (load) => {
  await using tool = await load();
  let expected = 1n;
  for (let n = 2n; n <= 171n; n++) expected *= n;
  assert.equal(await tool.result({ n: 171 }), expected);
});

everyLanguage("no value is null", "returnsNothing", async (load) => {
  await using tool = await load();
  assert.deepEqual(await tool.call(), { json: "null", result: null, logs: "" });
});

everyLanguage("output goes to the logs of its own call", "prints", async (load) => {
  await using tool = await load();
  for (let i = 0; i < 3; i++) {
    const { result, logs } = await tool.call();
    assert.deepEqual([result, logs], [1, "printed\nraw"]);
  }
});

everyLanguage("a byte that is not UTF-8 spoils no letter", "printsBadByte", async (load) => {
  await using tool = await load();
  assert.match((await tool.call()).logs, /^a.b$/);
});

everyLanguage("what JSON cannot hold is an error that says where", "returnsBad", async (load) => {
  await using tool = await load();
  const causes = { nan: /NaN/, infinity: /infinity/i, cycle: /cycle/i, surrogate: /surrogate/ };
  for (const [kind, cause] of Object.entries(causes)) {
    const { fault } = await tool.call({ kind });
    assert.match(fault.message, cause);
    assert.match(fault.message, /rows\[1\]\.bad/);
  }
  assert.match((await tool.call({ kind: "key" })).fault.message, /rows\[1\]/);
  assert.deepEqual(await tool.result({ kind: "fine" }), { rows: [0, { bad: 1 }] });
});
