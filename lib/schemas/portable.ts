import { canonicalJson } from "../json/digest.ts";
import { isJsonObject, type Json, type JsonObject, stringifyExact } from "../json/exact.ts";
import { dialectOf } from "./dialect.ts";
import { isWellFormed } from "./portable_keywords.ts";
import {
  checkableByClients,
  plainEnum,
  plainProperties,
  plainType,
  PORTABLE_NAME,
} from "./portable_node.ts";
import { plainRoot } from "./portable_root.ts";
import { referencesOf } from "./references.ts";
import { shapeOf } from "./shape.ts";
import { holdsSchemas, mapSchemas, NAMING, REFERRING, type Schema } from "./walk.ts";

/** A listed schema is sent with every request of a conversation. */
const MOST_CHARACTERS = 100_000;
/** Once this much is written, references are no longer copied in. */
const INLINED_CHARACTERS = 30_000;
const DEEPEST = 32;

const ANNOTATIONS = ["title", "description", "default", "examples", "deprecated", "$comment"];
const UNEVALUATED = ["unevaluatedProperties", "unevaluatedItems"];
const SINCE_DRAFT_07 = [
  ...["prefixItems", "dependentRequired", "dependentSchemas", "minContains", "maxContains"],
  ...UNEVALUATED,
];
/** Keywords that would demand more than before once the first is loosened or gone. */
const RELIANT: [string, string[]][] = [
  ["not", ["not"]],
  ["if", ["if", "then", "else"]],
  ["contains", ["maxContains"]],
];

/**
 * An input schema in a form that every client accepts: the schema itself if it already is, else one
 * that accepts at least as much. Nothing, if a model could not call the tool from any such form.
 */
export function portableSchema(schema: JsonObject): JsonObject | undefined {
  return bounded(() => {
    if (!shapeOf(schema).types.has("object")) return undefined;
    const form = plainRoot(rewrite(schema, false));
    const required = [schema.required ?? [], form.required ?? []].flat();
    if (!required.every((name) => PORTABLE_NAME.test(String(name)))) return undefined;
    const { $schema: _dialect, $id: _id, ...content } = schema;
    return canonicalJson(form) === canonicalJson(content) && isWellFormed("title", schema.$id ?? "")
      ? schema
      : form;
  });
}

/** The same for the schema of a returned value, of any type, fit to stand within another schema. */
export function portableOutputSchema(schema: JsonObject): JsonObject | undefined {
  return bounded(() => rewrite(schema, true));
}

function bounded(make: () => JsonObject | undefined): JsonObject | undefined {
  try {
    const form = make();
    return form && stringifyExact(form).length <= MOST_CHARACTERS ? form : undefined;
  } catch {
    // However faulty one schema is, the other tools must be listed.
    return undefined;
  }
}

function rewrite(root: JsonObject, isOutput: boolean): JsonObject {
  const references = referencesOf(root);
  const isDraft07 = dialectOf(root) === "draft-07";
  const open = new Set<Schema>();
  let written = 0;
  /** Counts rewrites, so that a keyword can tell whether anything beneath it changed. */
  let changes = 0;

  function convert(schema: Schema): Json {
    if (typeof schema === "boolean") return schema;
    if (open.has(schema) || open.size >= DEEPEST) return outline(schema);
    open.add(schema);
    const before = changes;
    const form = ownKeywords(schema);
    const targets = references.get(schema)!;
    const draft = { ...form };
    if (isOutput) checkableByClients(form);
    for (const plain of [plainProperties, plainEnum, plainType]) plain(form);
    if (targets.length > 0 || differs(draft, form)) changes++;
    if (changes > before) { for (const keyword of UNEVALUATED) delete form[keyword]; }
    const inlined = targets.map((target) =>
      written > INLINED_CHARACTERS && isJsonObject(target) ? outline(target) : convert(target)
    );
    open.delete(schema);
    if (inlined.length === 0) return form;
    const onlyAnnotated = Object.keys(form).every((keyword) => ANNOTATIONS.includes(keyword));
    if (onlyAnnotated && inlined.length === 1 && isJsonObject(inlined[0])) {
      return { ...inlined[0], ...form };
    }
    return { ...form, allOf: [form.allOf ?? [], inlined].flat() };
  }

  function ownKeywords(schema: JsonObject): JsonObject {
    const form = new Map<string, Json>();
    const changed = new Set<string>();
    for (const [keyword, value] of Object.entries(as2020(schema))) {
      if (NAMING.has(keyword) || REFERRING.includes(keyword)) continue;
      const before = changes;
      if (!isWellFormed(keyword, value)) changes++;
      else form.set(keyword, mapSchemas(keyword, value, convert));
      written += keyword.length + sizeOf(keyword, value);
      if (changes > before) changed.add(keyword);
    }
    const lost = (keyword: string): boolean => changed.has(keyword) && !form.has(keyword);
    if (lost("properties") || lost("patternProperties")) form.delete("additionalProperties");
    if (lost("prefixItems")) form.delete("items");
    if (lost("minContains")) form.delete("contains");
    if (changed.has("oneOf") && form.has("oneOf")) {
      if (!form.has("anyOf")) form.set("anyOf", form.get("oneOf")!);
      form.delete("oneOf");
    }
    for (const [keyword, reliant] of RELIANT) {
      if (changed.has(keyword)) { for (const dropped of reliant) form.delete(dropped); }
    }
    return Object.fromEntries(form);
  }

  /** The form has no `$schema` if it differs at all, so it must mean the same as 2020-12. */
  function as2020(schema: JsonObject): JsonObject {
    const { nullable, additionalItems, ...form } = schema;
    if (nullable === true && form.type) form.type = [form.type, "null"].flat();
    if (isDraft07) { for (const keyword of SINCE_DRAFT_07) delete form[keyword]; }
    if (isDraft07 && Array.isArray(form.items)) {
      [form.prefixItems, form.items] = [form.items, additionalItems ?? true];
    }
    // A draft-07 reader skips these, which within "not" or "oneOf" would refuse a good result.
    if (differs(schema, form) || isOutput && SINCE_DRAFT_07.some((keyword) => keyword in form)) {
      changes++;
    }
    return form;
  }

  /** Stands in for a schema that is recursive, too deep, or one copy too many. */
  function outline({ type, nullable }: JsonObject): JsonObject {
    changes++;
    written += 20;
    if (typeof type !== "string" || nullable || !isWellFormed("type", type)) return {};
    return type === "array" ? { type, items: {} } : { type };
  }

  const form = convert(root);
  return isJsonObject(form) ? form : {};
}

function differs(a: JsonObject, b: JsonObject): boolean {
  const same = (keyword: string): boolean =>
    keyword === "properties" && isJsonObject(a[keyword]) && isJsonObject(b[keyword])
      ? Object.entries(a[keyword]).every(([name, form]) =>
        (b[keyword] as JsonObject)[name] === form
      )
      : a[keyword] === b[keyword];
  return ![...Object.keys(a), ...Object.keys(b)].every(same);
}

/** Subschemas count themselves, as they are converted. */
function sizeOf(keyword: string, value: Json): number {
  if (!holdsSchemas(keyword)) return stringifyExact(value).length;
  return typeof value === "object" && value ? Object.keys(value).join('":{},"').length : 5;
}
