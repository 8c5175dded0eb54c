import type { Json, JsonObject } from "../../../lib/json/exact.ts";

/** An object's schema, taken apart. */
export interface Shape {
  properties: Map<string, JsonObject>;
  required: Set<string>;
  /** The schema of every other property. */
  rest?: Json;
}

export function emptyShape(): Shape {
  return { properties: new Map(), required: new Set() };
}

/** Takes a schema apart. Returns nothing unless it describes exactly one kind of object. */
export function shapeOf(schema: JsonObject): Shape | undefined {
  if (schema.type !== "object" || schema.propertyNames) return undefined;
  return {
    properties: new Map(Object.entries((schema.properties ?? {}) as Record<string, JsonObject>)),
    required: new Set(schema.required as string[] | undefined),
    rest: schema.additionalProperties ?? (schema.properties ? undefined : true),
  };
}

export function schemaOf({ properties, required, rest }: Shape): JsonObject {
  const names = [...properties.keys()].filter((name) => required.has(name));
  const open = rest === true || JSON.stringify(rest) === "{}";
  return {
    type: "object",
    ...((properties.size > 0 || rest === undefined) &&
      { properties: Object.fromEntries(properties) }),
    ...(names.length > 0 && { required: names }),
    ...(rest !== undefined && !(open && properties.size === 0) &&
      { additionalProperties: open || rest }),
  };
}

/** A later shape's property replaces an earlier one's, as in `extends`. */
export function merged(shapes: Shape[]): Shape {
  const all = emptyShape();
  for (const { properties, required, rest } of shapes) {
    for (const [name, schema] of properties) {
      all.properties.set(name, schema);
      if (required.has(name)) all.required.add(name);
    }
    all.rest = rest ?? all.rest;
  }
  return all;
}

export function typeOf(value: Json): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

export function oneOf(values: Json[]): JsonObject {
  const types = [...new Set(values.map(typeOf))];
  return { ...(types.length === 1 && { type: types[0] }), enum: [...new Set(values)] };
}

export function union(options: JsonObject[]): JsonObject {
  const flat = options.flatMap((option) => (option.anyOf ?? [option]) as JsonObject[]);
  if (flat.some((option) => Object.keys(option).length === 0)) return {};
  const values = flat.flatMap((option) => (option.enum as Json[] | undefined) ?? []);
  const others = new Map(
    flat.filter((option) => !option.enum).map((option) => [JSON.stringify(option), option]),
  );
  if (others.has('{"type":"number"}')) others.delete('{"type":"integer"}');
  const all = [...(values.length > 0 ? [oneOf(values)] : []), ...others.values()];
  return all.length === 1 ? all[0] : { anyOf: all };
}
