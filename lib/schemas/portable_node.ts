import { isJsonObject, type Json, type JsonObject, stringifyExact } from "../json/exact.ts";
import { typeOf } from "./walk.ts";

/** The rewrites of one subschema whose own subschemas are portable already. Each only loosens. */

export const PORTABLE_NAME = /^[\w.-]{1,64}$/;

const KEYWORDS_BY_TYPE: Record<string, string[]> = {
  array: ["items", "prefixItems", "minItems", "maxItems", "uniqueItems"],
  object: ["properties", "required", "additionalProperties", "patternProperties"],
  string: ["minLength", "maxLength", "pattern"],
};

/** What is dropped from a schema is told in words, for the model that reads it. */
export function note(schema: JsonObject, words: string): void {
  const text = words.length > 500 ? `${words.slice(0, 500).toWellFormed()}…` : words;
  schema.description = schema.description ? `${schema.description} ${text}` : text;
}

export function plainProperties(schema: JsonObject): void {
  if (!isJsonObject(schema.properties)) return;
  const all = Object.entries(schema.properties).filter(([, property]) => property !== false);
  const odd = all.map(([name]) => name).filter((name) => !PORTABLE_NAME.test(name));
  schema.properties = Object.fromEntries(
    all.filter(([name]) => PORTABLE_NAME.test(name))
      .map(([name, property]) => [name, property === true ? {} : property]),
  );
  if (odd.length === 0) return;
  delete schema.additionalProperties;
  if (Array.isArray(schema.required)) {
    schema.required = schema.required.filter((name) => PORTABLE_NAME.test(name as string));
  }
  note(schema, `Also takes ${odd.map((name) => JSON.stringify(name)).join(", ")}.`);
}

export function plainEnum(schema: JsonObject): void {
  const choices = schema.enum;
  if (!Array.isArray(choices)) return;
  if (!choices.some((choice) => choice === "" || typeof choice === "number")) return;
  delete schema.enum;
  const types = new Set(choices.map(typeOf));
  if (types.has("number")) types.delete("integer");
  schema.type ??= [...types];
  note(schema, `One of ${choices.map((choice) => stringifyExact(choice)).join(", ")}.`);
}

/** A list of types becomes alternatives, and an array gets its `items`. */
export function plainType(schema: JsonObject): void {
  const types = [...new Set([schema.type ?? []].flat())] as string[];
  if (types.includes("array") || "items" in schema) {
    if (schema.items === false) schema.maxItems ??= (schema.prefixItems as Json[] ?? []).length;
    if (!isJsonObject(schema.items)) schema.items = {};
  }
  if (types.length === 1) schema.type = types[0];
  if (types.length < 2) return;
  delete schema.type;
  schema.anyOf ??= types.map((type) => {
    const branch: JsonObject = { type };
    for (const keyword of KEYWORDS_BY_TYPE[type] ?? []) {
      if (keyword in schema) branch[keyword] = schema[keyword];
      delete schema[keyword];
    }
    return branch;
  });
}

/** Clients check results themselves, as draft-07 and in floating point. */
export function checkableByClients(schema: JsonObject): void {
  if ("prefixItems" in schema && "items" in schema) schema.items = {};
  if (schema.minContains === 0) delete schema.contains, delete schema.minContains;
  if (!Number.isInteger(schema.multipleOf ?? 1)) delete schema.multipleOf;
}
