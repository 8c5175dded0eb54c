import { isJsonObject, type Json } from "../../json/exact.ts";
import { TYPES } from "../structure/shape.ts";
import { holdsSchemas, isSchema } from "../structure/walk.ts";

type Test = (value: Json) => boolean;

const text: Test = (value) => typeof value === "string";
const flag: Test = (value) => typeof value === "boolean";
const number: Test = (value) => typeof value === "number";
const count: Test = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const list = (test: Test): Test => (value) => Array.isArray(value) && value.every(test);
const some = (test: Test): Test => (value) => list(test)(value) && (value as Json[]).length > 0;
const names: Test = (value) =>
  list(text)(value) && new Set(value as Json[]).size === (value as Json[]).length;
const map = (test: Test): Test => (value) =>
  isJsonObject(value) && Object.values(value).every(test);
const type: Test = (value) => TYPES.includes(value as string);

const pattern: Test = (value) => {
  try {
    return typeof value === "string" && Boolean(new RegExp(value, "u"));
  } catch {
    return false;
  }
};

/** A bigint would be rounded by the client, and some clients find a `$ref` even within data. */
const data: Test = (value) =>
  typeof value === "object" && value !== null
    ? !Object.hasOwn(value, "$ref") && Object.entries(value).flat().every(data)
    : typeof value === "string"
    ? value.isWellFormed()
    : typeof value !== "bigint";

const FORMS = new Map<string, Test>(
  ([
    ["title description $comment format contentEncoding contentMediaType", text],
    ["deprecated readOnly writeOnly uniqueItems", flag],
    ["minimum maximum exclusiveMinimum exclusiveMaximum", number],
    ["minLength maxLength minItems maxItems minProperties maxProperties", count],
    ["minContains maxContains", count],
    ["multipleOf", (value) => number(value) && (value as number) > 0],
    ["pattern", pattern],
    ["type", (value) => type(value) || some(type)(value)],
    ["enum", some(() => true)],
    ["examples", Array.isArray],
    ["required", names],
    ["dependentRequired", map(names)],
  ] satisfies [string, Test][]).flatMap(([keywords, test]) =>
    keywords.split(" ").map((keyword) => [keyword, test])
  ),
);

const SCHEMA_FORMS = new Map<string, Test>([
  ...["allOf", "anyOf", "oneOf", "prefixItems"].map((
    keyword,
  ): [string, Test] => [keyword, some(isSchema)]),
  ["properties", map(isSchema)],
  ["dependentSchemas", map(isSchema)],
  ["dependencies", map((value) => isSchema(value) || names(value))],
  ["patternProperties", (value) => map(isSchema)(value) && Object.keys(value!).every(pattern)],
]);

/**
 * Tells whether a client can read a keyword. An entry written by hand is listed without having been
 * checked, and one malformed keyword makes some clients drop every tool.
 */
export function isWellFormed(keyword: string, value: Json): boolean {
  if (holdsSchemas(keyword)) return (SCHEMA_FORMS.get(keyword) ?? isSchema)(value);
  return data(keyword) && data(value) && (FORMS.get(keyword)?.(value) ?? true);
}
