import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compile, metaProblems } from "../../lib/schemas/ajv/compile.ts";
import { portableOutputSchema, portableSchema } from "../../lib/schemas/portable/portable.ts";
import { subschemas } from "../../lib/schemas/structure/walk.ts";

const name = fc.constantFrom("a", "b", "odd name");
const scalar = fc.constantFrom(0, 1.5, "", "a", null, true);
const type = fc.constantFrom("string", "integer", "null", "array", "object");
const { schema, value } = fc.letrec((tie) => {
  const list = fc.array(tie("schema"), { minLength: 1, maxLength: 2 });
  const keyword = fc.oneof(
    fc.record({ type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1 })) }),
    fc.dictionary(fc.constantFrom("minimum", "maximum"), fc.constant(1)),
    fc.record({ enum: fc.uniqueArray(scalar, { minLength: 1 }) }),
    fc.record({ required: fc.uniqueArray(name, { maxLength: 1 }) }),
    fc.record({
      properties: fc.dictionary(
        name,
        fc.oneof(tie("schema"), fc.record({ $ref: fc.constant("#") })),
      ),
    }),
    fc.dictionary(fc.constantFrom("allOf", "anyOf", "oneOf", "prefixItems"), list, { maxKeys: 1 }),
    fc.dictionary(
      fc.constantFrom("not", "if", "then", "else", "items", "additionalProperties"),
      tie("schema"),
      { maxKeys: 2 },
    ),
  );
  return {
    schema: fc.oneof({ maxDepth: 3, depthIdentifier: "s" }, fc.boolean(), {
      weight: 5,
      arbitrary: fc.array(keyword, { maxLength: 3 }).map((parts) => Object.assign({}, ...parts)),
    }),
    value: fc.oneof(
      { maxDepth: 2 },
      scalar,
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(name, tie("value")),
    ),
  };
});

function assertPortable(form) {
  assert.ok(!("$ref" in form) && !Array.isArray(form.type));
  assert.ok(form.type !== "array" || typeof form.items === "object");
  assert.ok(!form.enum?.some((choice) => choice === "" || typeof choice === "number"));
  for (const [name, property] of Object.entries(form.properties ?? {})) {
    assert.ok(/^[\w.-]{1,64}$/.test(name) && typeof property === "object");
  }
  for (const [, child] of subschemas(form)) assertPortable(child);
}

Deno.test("a portable form breaks no client's rule, and is never stricter", async () => {
  await fc.assert(
    fc.property(
      schema.filter((s) => typeof s === "object"),
      fc.array(value, { minLength: 20, maxLength: 20 }),
      (made, values) => {
        const original = JSON.parse(JSON.stringify(made));
        const check = compile(original);
        const good = values.filter((value) => check(value).length === 0);
        const input = portableSchema(original);
        assert.ok(
          !input || input.type === "object" && !(input.anyOf ?? input.oneOf ?? input.allOf),
        );
        const objects = good.filter((value) =>
          value && typeof value === "object" && !Array.isArray(value)
        );
        for (
          const [form, accepted] of [
            [portableOutputSchema(original), good],
            ...input ? [[input, objects]] : [],
          ]
        ) {
          assertPortable(form);
          assert.deepEqual(metaProblems(form, "2020-12"), []);
          assert.deepEqual(accepted.flatMap(compile(form)), []);
        }
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

Deno.test("a safe schema is listed as it is, and an uncallable one not at all", () => {
  const safe = {
    type: "object",
    properties: { a: { type: "string", enum: ["x"] } },
    required: ["a"],
  };
  assert.equal(portableSchema(safe), safe);
  assert.equal(portableSchema({ type: "object", required: ["odd name"] }), undefined);
  assert.deepEqual(
    portableSchema({ type: "object", required: "a", properties: { a: { type: "str" } } }),
    { type: "object", properties: { a: {} } },
  );
});
