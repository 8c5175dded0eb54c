import assert from "node:assert/strict";
import { checkSchema } from "../../lib/schemas/check.ts";
import { decodeArguments } from "../../lib/schemas/decode.ts";
import { endThreads } from "../../lib/schemas/threads.ts";
import { validatorFor } from "../../lib/schemas/validator.ts";

const never = () => new AbortController().signal;
const problems = async (schema, value, signal = never) =>
  await (await validatorFor(schema))(value, signal);
const object = (properties, more) => ({ type: "object", properties, ...more });

Deno.test("problems are named with their paths, and numbers are exact", async () => {
  const schema = object({
    ids: { items: { maximum: 2n ** 63n - 1n }, uniqueItems: true },
    price: { multipleOf: 0.01 },
  }, { required: ["price"] });
  assert.deepEqual(await problems(schema, { ids: [2n ** 60n, 2n ** 60n + 1n], price: 19.99 }), []);
  assert.deepEqual(await problems(schema, { ids: [2n ** 63n] }), [
    '"price" is required',
    '"ids[0]" must be at most 9223372036854775807; found 9223372036854775808',
  ]);
});

Deno.test("unsafe and malformed schemas are refused", async () => {
  for (
    const [schema, message] of [
      [object({ a: { $ref: "https://example.invalid/s" } }), /nothing is fetched/],
      [object({}, { allOf: [{ $ref: "#" }] }), /loop/],
      [object({}, { $async: true }), /\$async/],
      [object({ a: { type: "str" } }), /properties\.a\.type/],
      [object({ a: { pattern: "(" } }), /regular expression/],
      [{ type: "array" }, /"type": "object"/],
    ]
  ) await assert.rejects(checkSchema(schema, "input_schema"), message);
  await checkSchema(
    object({ a: { items: [{}] } }, { $schema: "http://json-schema.org/draft-07/schema#" }),
    "input_schema",
  );
});

Deno.test("a tree works, a reused $id is not stale, and exponential errors are bounded", async () => {
  const tree = (type) => object({ v: { type }, next: { $ref: "#" } }, { $id: "urn:tree" });
  assert.deepEqual(await problems(tree("integer"), { next: { v: 1 } }), []);
  assert.match(
    (await problems(tree("string"), { next: { v: 1 } }))[0],
    /"next.v" must be a string/,
  );
  const $defs = { 40: { type: "string" } };
  for (let n = 0; n < 40; n++) {
    $defs[n] = { allOf: [0, 1].map(() => ({ $ref: `#/$defs/${n + 1}` })) };
  }
  assert.match((await problems({ $defs, $ref: "#/$defs/0" }, 1))[0], /must be a string/);
  endThreads();
});

Deno.test("a backtracking pattern delays no other check, and ends with its signal", async () => {
  const schema = { pattern: "^(a+)+$" };
  const stop = new AbortController();
  const stuck = problems(schema, `${"a".repeat(60)}b`, () => stop.signal);
  assert.deepEqual(await problems(schema, "aa"), []);
  stop.abort(new Error("late"));
  await assert.rejects(stuck, /late/);
  endThreads();
});

Deno.test("strings are decoded only where no string is accepted", () => {
  const schema = object({
    n: { $ref: "#/$defs/n" },
    s: { type: ["string", "integer"] },
    any: {},
    list: { type: "array", items: { type: "boolean" } },
  }, { $defs: { n: { anyOf: [{ type: "integer" }, { type: "null" }] } } });
  assert.deepEqual(
    decodeArguments(schema, { n: "1915883588174806058", s: "1", any: "1", list: '["true"]' }),
    { n: 1915883588174806058n, s: "1", any: "1", list: [true] },
  );
  const wrong = { n: "1.5" };
  assert.equal(decodeArguments(schema, wrong), wrong);
});

Deno.test("a key of an unfit value is named whole or not at all, so that it can be masked", async () => {
  const schema = { additionalProperties: { type: "string" } };
  const key = "k".repeat(106);
  assert.deepEqual(await problems(schema, { [key]: 1, [key.repeat(10)]: 2 }), [
    `"${key}" must be a string; found 1`,
    '"(a key of 1060 characters)" must be a string; found 2',
  ]);
});
