import type { JsonObject } from "../../../lib/json/exact.ts";
import { schemaOf, shapeOf } from "./shapes.ts";

/** Names that JSDoc uses for JSON's types. */
const PLAIN: Record<string, JsonObject> = {
  String: { type: "string" },
  Number: { type: "number" },
  Boolean: { type: "boolean" },
  Object: { type: "object" },
  integer: { type: "integer" },
  array: { type: "array" },
};

/** Returns the schema of a built-in type such as `Partial<T>`, from its arguments' schemas. */
export function applyBuiltIn(name: string, [first, second]: JsonObject[]): JsonObject | undefined {
  if (Object.hasOwn(PLAIN, name)) return PLAIN[name];
  if (name === "Array" || name === "ReadonlyArray") return { type: "array", items: first ?? {} };
  if (!first || name === "Readonly") return first;
  if (name === "Record" && second) return record(first, second);
  const shape = shapeOf(first);
  if (!shape) return undefined;
  if (name === "Partial") return schemaOf({ ...shape, required: new Set() });
  if (name === "Required") {
    return schemaOf({ ...shape, required: new Set(shape.properties.keys()) });
  }
  const keys = second?.enum as string[] | undefined;
  if (!keys || (name !== "Pick" && name !== "Omit")) return undefined;
  const kept = [...shape.properties].filter(([key]) => keys.includes(key) === (name === "Pick"));
  return schemaOf({ ...shape, properties: new Map(kept) });
}

function record(keys: JsonObject, values: JsonObject): JsonObject | undefined {
  const names = (keys.enum as unknown[] | undefined)?.map(String);
  if (!names && keys.type !== "string") return undefined;
  return schemaOf({
    properties: new Map(names?.map((name) => [name, values])),
    required: new Set(names),
    rest: names ? undefined : values,
  });
}
