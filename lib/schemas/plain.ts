import { isJsonObject, type Json, type JsonObject } from "../json/exact.ts";
import { isWellFormed } from "./portable_keywords.ts";
import { type Schema, subschemas, typeOf } from "./walk.ts";

/**
 * Loading ajv takes longer than the rest of a server's first call. Most schemas use only these
 * keywords, and for them a valid value is recognised without it. Any other value still goes to ajv.
 */
type Test = (value: Json, argument: Json, schema: JsonObject) => boolean;

const onObjects =
  (test: (value: JsonObject, argument: JsonObject, schema: JsonObject) => boolean): Test =>
  (value, argument, schema) => !isJsonObject(value) || test(value, argument as JsonObject, schema);
const isNumeric = (value: Json): value is number | bigint =>
  typeof value === "number" || typeof value === "bigint";

const TESTS = new Map<string, Test>([
  [
    "type",
    (value, types) =>
      [types].flat().some((type) =>
        type === "number"
          ? typeof value === "bigint" || Number.isFinite(value)
          : type === typeOf(value)
      ),
  ],
  ["enum", (value, choices) => (choices as Json[]).slice(0, 50).includes(value)],
  ["minimum", (value, least) => !isNumeric(value) || value >= (least as number)],
  ["maximum", (value, most) => !isNumeric(value) || value <= (most as number)],
  [
    "anyOf",
    (value, branches) => (branches as Schema[]).some((branch) => surelyMeets(branch, value)),
  ],
  [
    "items",
    (value, each) =>
      !Array.isArray(value) || value.every((item) => surelyMeets(each as Schema, item)),
  ],
  [
    "required",
    (value, names) =>
      !isJsonObject(value) || (names as string[]).every((name) => Object.hasOwn(value, name)),
  ],
  [
    "properties",
    onObjects((value, known) =>
      Object.keys(value).every((name) =>
        !Object.hasOwn(known, name) || surelyMeets(known[name] as Schema, value[name])
      )
    ),
  ],
  [
    "additionalProperties",
    onObjects((value, other, { properties }) =>
      Object.keys(value).every((name) =>
        Object.hasOwn(properties as JsonObject ?? {}, name) || surelyMeets(other, value[name])
      )
    ),
  ],
]);
const ANNOTATIONS = new Set(["$schema", "title", "description", "default", "examples"]);

export function isPlain(schema: JsonObject): boolean {
  return Object.entries(schema).every(([keyword, argument]) =>
    (TESTS.has(keyword) || ANNOTATIONS.has(keyword)) && isWellFormed(keyword, argument)
  ) && subschemas(schema).every(([, child]) => isPlain(child));
}

/** For a schema that `isPlain`. `false` means only that ajv must decide. */
export function surelyMeets(schema: Schema, value: Json): boolean {
  if (typeof schema === "boolean") return schema;
  return Object.keys(schema).every((keyword) =>
    TESTS.get(keyword)?.(value, schema[keyword], schema) ?? true
  );
}
