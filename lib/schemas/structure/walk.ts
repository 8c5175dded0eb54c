import { isJsonObject, type Json, type JsonObject } from "../../json/exact.ts";

export type Schema = JsonObject | boolean;

/** Keywords whose value is a schema or a list of them. */
const SCHEMA_KEYWORDS = new Set([
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
  ...["additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema"],
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"],
]);
/** Keywords whose value maps names to schemas. */
const SCHEMA_MAP_KEYWORDS = new Set([
  ...["properties", "patternProperties", "dependentSchemas", "dependencies"],
  ...["$defs", "definitions"],
]);

/** Keywords that apply their schemas to the same value, and not to a part of it. */
export const IN_PLACE_KEYWORDS = new Set([
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
  ...["dependentSchemas", "dependencies"],
]);

/** Keywords that only name schemas or hold them for references. */
export const NAMING_KEYWORDS = new Set(
  ["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$vocabulary", "$defs", "definitions"],
);

export const REFERENCE_KEYWORDS = ["$ref", "$dynamicRef"];

export function isSchema(value: unknown): value is Schema {
  return typeof value === "boolean" || isJsonObject(value);
}

export function holdsSchemas(keyword: string): boolean {
  return SCHEMA_KEYWORDS.has(keyword) || SCHEMA_MAP_KEYWORDS.has(keyword);
}

/** Replaces each schema in a keyword's value. Data, as in `const`, is left alone. */
export function mapSchemas(keyword: string, value: Json, change: (schema: Schema) => Json): Json {
  const one = (member: Json): Json => isSchema(member) ? change(member) : member;
  if (SCHEMA_KEYWORDS.has(keyword)) return Array.isArray(value) ? value.map(one) : one(value);
  if (!SCHEMA_MAP_KEYWORDS.has(keyword) || !isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, one(member)]));
}

/** Lists the schemas directly beneath `schema`, each with its keyword. */
export function subschemas(schema: JsonObject): [string, JsonObject][] {
  return Object.entries(schema).flatMap(([keyword, value]) => {
    const members = SCHEMA_KEYWORDS.has(keyword)
      ? [value].flat()
      : SCHEMA_MAP_KEYWORDS.has(keyword) && isJsonObject(value)
      ? Object.values(value)
      : [];
    return members.filter(isJsonObject).map((member): [string, JsonObject] => [keyword, member]);
  });
}

/** Returns the JSON type of a value, with whole numbers as `integer`. */
export function typeOf(value: Json): string {
  if (typeof value === "bigint" || Number.isInteger(value)) return "integer";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}
