import { isJsonObject, type Json, type JsonObject, stringifyExact } from "../../json/exact.ts";
import { appendDescription } from "./subschema.ts";

/** What a schema demands of an object's properties. It may demand less, but never more. */
interface Members {
  properties: Map<string, JsonObject>;
  required: string[];
  /** The schema allows no other property. */
  closed: boolean;
}

/** Replaces `allOf`, `anyOf` and `oneOf` at the root with the properties that they list. */
export function flattenRoot(schema: JsonObject): JsonObject {
  const { allOf, anyOf, oneOf, ...rest } = schema;
  if (!allOf && !anyOf && !oneOf) return { ...rest, type: "object" };
  const { properties, required } = membersOf(schema);
  const root: JsonObject = { ...rest, type: "object", properties: Object.fromEntries(properties) };
  if (required.length > 0) root.required = required;
  delete root.unevaluatedProperties;
  for (const branches of alternativesOf(schema)) {
    const sets = branches.map((branch) =>
      branch.required.filter((name) => !required.includes(name))
    );
    if (sets.length > 1 && sets.every(({ length }) => length > 0)) {
      appendDescription(root, `Send ${sets.map((names) => names.join(" and ")).join(", or ")}.`);
    }
  }
  return root;
}

function membersOf(schema: JsonObject): Members {
  const own: Members = {
    properties: new Map(Object.entries(schema.properties ?? {}) as [string, JsonObject][]),
    required: schema.required as string[] ?? [],
    closed: schema.additionalProperties === false && !schema.patternProperties,
  };
  const parts = [
    own,
    ...objectsIn(schema.allOf).map(membersOf),
    ...alternativesOf(schema).map(mergeAlternatives),
  ];
  const properties = new Map<string, JsonObject>();
  // A property must meet each part's schema for it, so any one of them is loose enough.
  for (const [name, property] of parts.flatMap((part) => [...part.properties])) {
    if (!properties.has(name)) properties.set(name, property);
  }
  const required = [...new Set(parts.flatMap((part) => part.required))];
  return { properties, required, closed: parts.some((part) => part.closed) };
}

function alternativesOf(schema: JsonObject): Members[][] {
  return [schema.anyOf, schema.oneOf].filter(Array.isArray).map((branches) =>
    objectsIn(branches).map(membersOf)
  );
}

function mergeAlternatives(branches: Members[]): Members {
  const forms = new Map<string, JsonObject[]>();
  for (const [name, form] of branches.flatMap(({ properties }) => [...properties])) {
    forms.set(name, [...forms.get(name) ?? [], form]);
  }
  const properties = new Map<string, JsonObject>();
  for (const [name, all] of forms) {
    const distinct = [...new Map(all.map((form) => [stringifyExact(form), form])).values()];
    let property: JsonObject = distinct.length === 1 ? distinct[0] : { anyOf: distinct };
    // An alternative that says nothing of a property allows any value for it.
    if (branches.some((branch) => !branch.closed && !branch.properties.has(name))) {
      const hint = `Usually ${stringifyExact(property)}`;
      appendDescription(property = {}, hint);
    }
    properties.set(name, property);
  }
  const required = (branches[0]?.required ?? [])
    .filter((name) => branches.every((branch) => branch.required.includes(name)));
  return { properties, required, closed: branches.every((branch) => branch.closed) };
}

/** Keeps the schemas of a list that an object could meet. */
function objectsIn(list: Json | undefined): JsonObject[] {
  return (list as Json[] ?? []).map((schema) => schema === true ? {} : schema)
    .filter(isJsonObject).filter(({ type }) => (type ?? "object") === "object");
}
