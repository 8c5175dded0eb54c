import { canonicalJson } from "../../json/digest.ts";
import { isJsonObject, type Json, type JsonObject, stringifyExact } from "../../json/exact.ts";
import { dialectOf } from "../structure/dialect.ts";
import { isWellFormed } from "./well_formed.ts";
import {
  describeUnportableEnum,
  dropUnportableProperties,
  loosenForClients,
  PORTABLE_NAME,
  splitTypeList,
} from "./subschema.ts";
import { flattenRoot } from "./root.ts";
import { referencesOf } from "../structure/references.ts";
import { shapeOf } from "../structure/shape.ts";
import {
  holdsSchemas,
  mapSchemas,
  NAMING_KEYWORDS,
  REFERENCE_KEYWORDS,
  type Schema,
} from "../structure/walk.ts";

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
/** Once the first keyword is loosened, those in its list would demand more, so they are dropped. */
const DEPENDENT_KEYWORDS: [string, string[]][] = [
  ["not", ["not"]],
  ["if", ["if", "then", "else"]],
  ["contains", ["maxContains"]],
];

/**
 * Rewrites an input schema into a form that every client can read and that accepts at least as
 * much. A schema that is portable already is returned as it is. The result is undefined if a model
 * could not call the tool from any such form.
 */
export function portableSchema(schema: JsonObject): JsonObject | undefined {
  return ifListable(() => {
    if (!shapeOf(schema).types.has("object")) return undefined;
    const form = flattenRoot(rewrite(schema, false));
    const required = [schema.required ?? [], form.required ?? []].flat();
    if (!required.every((name) => PORTABLE_NAME.test(String(name)))) return undefined;
    const { $schema: _dialect, $id: _id, ...content } = schema;
    return canonicalJson(form) === canonicalJson(content) && isWellFormed("title", schema.$id ?? "")
      ? schema
      : form;
  });
}

/** Rewrites an output schema likewise. It may have any type, and is fit to nest in a schema. */
export function portableOutputSchema(schema: JsonObject): JsonObject | undefined {
  return ifListable(() => rewrite(schema, true));
}

function ifListable(make: () => JsonObject | undefined): JsonObject | undefined {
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
    if (open.has(schema) || open.size >= DEEPEST) return placeholderFor(schema);
    open.add(schema);
    const before = changes;
    const form = convertKeywords(schema);
    const targets = references.get(schema)!;
    const original = { ...form };
    if (isOutput) loosenForClients(form);
    for (const loosen of [dropUnportableProperties, describeUnportableEnum, splitTypeList]) {
      loosen(form);
    }
    if (targets.length > 0 || differs(original, form)) changes++;
    if (changes > before) { for (const keyword of UNEVALUATED) delete form[keyword]; }
    const inlined = targets.map((target) =>
      written > INLINED_CHARACTERS && isJsonObject(target)
        ? placeholderFor(target)
        : convert(target)
    );
    open.delete(schema);
    if (inlined.length === 0) return form;
    const onlyAnnotated = Object.keys(form).every((keyword) => ANNOTATIONS.includes(keyword));
    if (onlyAnnotated && inlined.length === 1 && isJsonObject(inlined[0])) {
      return { ...inlined[0], ...form };
    }
    return { ...form, allOf: [form.allOf ?? [], inlined].flat() };
  }

  function convertKeywords(schema: JsonObject): JsonObject {
    const form = new Map<string, Json>();
    const changed = new Set<string>();
    for (const [keyword, value] of Object.entries(toDraft2020(schema))) {
      if (NAMING_KEYWORDS.has(keyword) || REFERENCE_KEYWORDS.includes(keyword)) continue;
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
    for (const [keyword, dependents] of DEPENDENT_KEYWORDS) {
      if (changed.has(keyword)) { for (const dropped of dependents) form.delete(dropped); }
    }
    return Object.fromEntries(form);
  }

  /** The form has no `$schema` if it differs at all, so it must mean the same as 2020-12. */
  function toDraft2020(schema: JsonObject): JsonObject {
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

  /** A placeholder stands in for a schema that is recursive, too deep, or past the size limit. */
  function placeholderFor({ type, nullable }: JsonObject): JsonObject {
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

/** Estimates a keyword's size without its subschemas, which are counted as they are converted. */
function sizeOf(keyword: string, value: Json): number {
  if (!holdsSchemas(keyword)) return stringifyExact(value).length;
  return typeof value === "object" && value ? Object.keys(value).join('":{},"').length : 5;
}
