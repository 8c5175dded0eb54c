import { isJsonObject, type Json, type JsonObject } from "../json/exact.ts";

export type Schema = JsonObject | boolean;

/** Keywords whose value is a schema or a list of them. */
const DIRECT = new Set([
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
  ...["additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema"],
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"],
]);
/** Keywords whose value maps names to schemas. */
const NAMED = new Set([
  ...["properties", "patternProperties", "dependentSchemas", "dependencies"],
  ...["$defs", "definitions"],
]);

/** Keywords that apply their schemas to the same value, and not to a part of it. */
export const IN_PLACE = new Set([
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
  ...["dependentSchemas", "dependencies"],
]);

/** Keywords that only name schemas or hold them for references. */
export const NAMING = new Set(
  ["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$vocabulary", "$defs", "definitions"],
);

export const REFERRING = ["$ref", "$dynamicRef"];

export function isSchema(value: unknown): value is Schema {
  return typeof value === "boolean" || isJsonObject(value);
}

export function holdsSchemas(keyword: string): boolean {
  return DIRECT.has(keyword) || NAMED.has(keyword);
}

/** A keyword's value with each schema in it replaced. Data, as in `const`, is left alone. */
export function mapSchemas(keyword: string, value: Json, change: (schema: Schema) => Json): Json {
  const one = (member: Json): Json => isSchema(member) ? change(member) : member;
  if (DIRECT.has(keyword)) return Array.isArray(value) ? value.map(one) : one(value);
  if (!NAMED.has(keyword) || !isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, one(member)]));
}

/** The schemas directly beneath `schema`, each with its keyword. */
export function subschemas(schema: JsonObject): [string, JsonObject][] {
  return Object.entries(schema).flatMap(([keyword, value]) => {
    const members = DIRECT.has(keyword)
      ? [value].flat()
      : NAMED.has(keyword) && isJsonObject(value)
      ? Object.values(value)
      : [];
    return members.filter(isJsonObject).map((member): [string, JsonObject] => [keyword, member]);
  });
}

/** The JSON type of a value, with whole numbers as `integer`. */
export function typeOf(value: Json): string {
  if (typeof value === "bigint" || Number.isInteger(value)) return "integer";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}
