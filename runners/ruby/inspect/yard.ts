import type { JsonObject } from "../../../lib/json/exact.ts";

export interface Tag {
  types?: string;
  description: string;
}

/** `@param name [Types] text`, or with the types first. Indented lines continue it. */
const PARAM = /^@param +(?:\[([^\]\n]*)\] +)?(\w+):?(?: +\[([^\]\n]*)\])?(.*(?:\n[ \t]+.*)*)/gm;

const SIMPLE = new Map(Object.entries<JsonObject>({
  String: { type: "string" },
  Integer: { type: "integer" },
  Float: { type: "number" },
  Numeric: { type: "number" },
  Boolean: { type: "boolean" },
  Array: { type: "array" },
  Hash: { type: "object" },
  nil: { type: "null" },
  NilClass: { type: "null" },
  true: { const: true },
  false: { const: false },
  TrueClass: { const: true },
  FalseClass: { const: false },
  Object: {},
}));

export function tagsOf(comment: string): Map<string, Tag> {
  return new Map([...comment.matchAll(PARAM)].map(([, before, name, after, text]) => [
    name,
    { types: before ?? after, description: text.replace(/\s+/g, " ").trim() },
  ]));
}

/** The schema of a list of YARD types, unless one of them cannot arrive as JSON. */
export function schemaOfTypes(types: string): JsonObject | undefined {
  const schemas = split(types).map(schemaOfType);
  if (!schemas.every((schema) => schema !== undefined)) return undefined;
  if (schemas.length === 1) return schemas[0];
  const bare = schemas.every((schema) => Object.keys(schema).join() === "type");
  return bare ? { type: [...new Set(schemas.map(({ type }) => type))] } : { anyOf: schemas };
}

function schemaOfType(type: string): JsonObject | undefined {
  const items = type.match(/^Array<(.+)>$/)?.[1];
  const values = type.match(/^Hash(?:\{ *String *=>(.+)\}|< *String *,(.+)>)$/);
  if (!items && !values) return SIMPLE.get(type);
  const inner = schemaOfTypes(items ?? values![1] ?? values![2]);
  if (!inner) return undefined;
  return items ? { type: "array", items: inner } : { type: "object", additionalProperties: inner };
}

/** Splits at the commas that no bracket holds. */
function split(types: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of types.slice(0, 1_000).matchAll(/=>|./g)) {
    if ("<{(".includes(token)) depth++;
    else if (">})".includes(token)) depth--;
    if (token === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}
