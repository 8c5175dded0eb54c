import { isJsonObject, type Json, type JsonObject } from "../../json/exact.ts";
import { referencesOf } from "./references.ts";
import { typeOf } from "./walk.ts";

/** A shape lists at least the types that a schema accepts, for a value and each of its parts. */
export interface Shape {
  types: ReadonlySet<string>;
  /** Returns the shape of the property with this name, or of the item at this index. */
  member(step: string | number): Shape;
}

export const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"];
export const ANY: Shape = { types: new Set(TYPES), member: () => ANY };
const NONE: Shape = { types: new Set(), member: () => NONE };

const shapes = new WeakMap<JsonObject, Shape>();

/** Throws a `Failure` if the schema's references are at fault. */
export function shapeOf(root: JsonObject): Shape {
  if (!shapes.has(root)) shapes.set(root, build(root));
  return shapes.get(root)!;
}

function build(root: JsonObject): Shape {
  const references = referencesOf(root);
  const known = new Map<Json, Shape>();
  // Names and indexes that the schema never mentions share one cache key, which bounds the cache.
  const schemas = [...references.keys()];
  const names = new Set(schemas.flatMap(({ properties }) => Object.keys(properties ?? {})));
  const longestTuple = Math.max(...schemas.map((schema) => tupleOf(schema).length));
  const cacheKeyOf = (step: string | number): string | number | null =>
    typeof step === "number" ? Math.min(step, longestTuple) : names.has(step) ? step : null;

  function combine(parts: Shape[], how: "every" | "some"): Shape {
    const relevant = parts.filter((part) => part !== (how === "every" ? ANY : NONE));
    if (relevant.length < 2) return relevant[0] ?? (how === "every" ? ANY : NONE);
    if (relevant.includes(ANY)) return ANY;
    const members = new Map<string | number | null, Shape>();
    return {
      types: new Set(TYPES.filter((type) => relevant[how](({ types }) => types.has(type)))),
      member(step) {
        const key = cacheKeyOf(step);
        if (!members.has(key)) {
          const holder = typeof step === "number" ? "array" : "object";
          const inner = relevant.map((part) => part.types.has(holder) ? part.member(step) : NONE);
          members.set(key, combine(inner, how));
        }
        return members.get(key)!;
      },
    };
  }

  function shape(schema: Json | undefined): Shape {
    if (!isJsonObject(schema)) return schema === false ? NONE : ANY;
    if (!known.has(schema)) {
      const own: Shape = {
        types: typesOf(schema),
        member: (step) => shape(memberSchema(schema, step)),
      };
      const alternatives = [schema.anyOf, schema.oneOf].filter(Array.isArray);
      const parts = [
        own,
        ...[references.get(schema)!, schema.allOf ?? []].flat().map(shape),
        ...alternatives.map((branches) => combine(branches.map(shape), "some")),
      ];
      known.set(schema, combine(parts, "every"));
    }
    return known.get(schema)!;
  }

  return shape(root);
}

function typesOf(schema: JsonObject): Set<string> {
  const choices = "const" in schema ? [schema.const] : schema.enum;
  const listed = Array.isArray(choices) ? new Set(choices.map(typeOf)) : ANY.types;
  const stated = new Set<Json>([schema.type ?? TYPES].flat());
  if (stated.has("number")) stated.add("integer");
  if (schema.nullable === true) stated.add("null");
  return new Set(TYPES.filter((type) => stated.has(type) && listed.has(type)));
}

function memberSchema(schema: JsonObject, step: string | number): Json | undefined {
  if (typeof step === "number") {
    return tupleOf(schema)[step] ??
      (Array.isArray(schema.items) ? schema.additionalItems : schema.items);
  }
  const { properties, patternProperties, additionalProperties } = schema;
  if (isJsonObject(properties) && Object.hasOwn(properties, step)) return properties[step];
  // Which pattern applies cannot be told without running it.
  return patternProperties ? true : additionalProperties;
}

function tupleOf({ items, prefixItems }: JsonObject): Json[] {
  return Array.isArray(items) ? items : Array.isArray(prefixItems) ? prefixItems : [];
}
