import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseWellFormed, structuredForm } from "../../lib/mcp/results/structured.ts";

const form = (json) => structuredForm(`{"result":${json}}`);

Deno.test("there is no structured form of a number that a client would change", () => {
  const rounded = ["9007199254740993", "[-1915883588174806058]", "1e999", "1e-999"];
  for (const json of [...rounded, "0.12345678901234567890", "12345678901.123456789"]) {
    assert.equal(form(json), undefined, json);
  }
  const kept = ["9007199254740991", "0.30000000000000004", "1e+300", "1.5000000000000000000"];
  for (const json of [...kept, '"1915883588174806058"', '"\\"1915883588174806058"']) {
    assert.deepEqual(form(json), { result: JSON.parse(json) }, json);
  }
});

Deno.test("every fraction that a double holds has a structured form", async () => {
  const fractions = fc.double({ noNaN: true, min: -1e15, max: 1e15 }).filter(Boolean);
  await fc.assert(fc.property(fractions, (n) => form(String(n)).result === n), { seed: 1 });
});

Deno.test("there is no structured form deeper than clients parse", () => {
  const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);
  assert.ok(form(nested(128)));
  assert.equal(form(nested(30_000)), undefined);
});

Deno.test("lone surrogates are replaced, and nothing else", () => {
  const json = String.raw`["\ud83d\ude00", "\ud83d", "\\ud83d", "a\ude00"]`;
  assert.deepEqual(parseWellFormed(json), ["😀", "\ufffd", "\\ud83d", "a\ufffd"]);
});
