import { isJsonObject, type Json, type JsonObject, stringifyExact } from "../../json/exact.ts";
import { typeOf } from "../structure/walk.ts";

/* These functions loosen one subschema, whose children are portable already. */

export const PORTABLE_NAME = /^[\w.-]{1,64}$/;

const KEYWORDS_BY_TYPE: Record<string, string[]> = {
  array: ["items", "prefixItems", "minItems", "maxItems", "uniqueItems"],
  object: ["properties", "required", "additionalProperties", "patternProperties"],
  string: ["minLength", "maxLength", "pattern"],
};

/** Adds to the description, so that the model still learns of what was dropped from the schema. */
export function appendDescription(schema: JsonObject, words: string): void {
  const text = words.length > 500 ? `${words.slice(0, 500).toWellFormed()}…` : words;
  schema.description = schema.description ? `${schema.description} ${text}` : text;
}

export function dropUnportableProperties(schema: JsonObject): void {
  if (!isJsonObject(schema.properties)) return;
  const all = Object.entries(schema.properties).filter(([, property]) => property !== false);
  const unportable = all.map(([name]) => name).filter((name) => !PORTABLE_NAME.test(name));
  schema.properties = Object.fromEntries(
    all.filter(([name]) => PORTABLE_NAME.test(name))
      .map(([name, property]) => [name, property === true ? {} : property]),
  );
  if (unportable.length === 0) return;
  delete schema.additionalProperties;
  if (Array.isArray(schema.required)) {
    schema.required = schema.required.filter((name) => PORTABLE_NAME.test(name as string));
  }
  appendDescription(
    schema,
    `Also takes ${unportable.map((name) => JSON.stringify(name)).join(", ")}.`,
  );
}

export function describeUnportableEnum(schema: JsonObject): void {
  const choices = schema.enum;
  if (!Array.isArray(choices)) return;
  if (!choices.some((choice) => choice === "" || typeof choice === "number")) return;
  delete schema.enum;
  const types = new Set(choices.map(typeOf));
  if (types.has("number")) types.delete("integer");
  schema.type ??= [...types];
  appendDescription(
    schema,
    `One of ${choices.map((choice) => stringifyExact(choice)).join(", ")}.`,
  );
}

/** A list of types becomes alternatives, and an array gets its `items`. */
export function splitTypeList(schema: JsonObject): void {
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
export function loosenForClients(schema: JsonObject): void {
  if ("prefixItems" in schema && "items" in schema) schema.items = {};
  if (schema.minContains === 0) delete schema.contains, delete schema.minContains;
  if (!Number.isInteger(schema.multipleOf ?? 1)) delete schema.multipleOf;
}
