import { Failure } from "../../errors/failure.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/exact.ts";
import {
  IN_PLACE_KEYWORDS,
  isSchema,
  REFERENCE_KEYWORDS,
  type Schema,
  subschemas,
} from "./walk.ts";

/** This maps each subschema that can apply, or is defined, to the schemas that it refers to. */
export type References = ReadonlyMap<JsonObject, Schema[]>;

const BASE = "schema://tool/root";
const MOST_SUBSCHEMAS = 5_000;
const LONGEST_CHAIN = 200;

/**
 * Resolves each reference within the schema itself; nothing is fetched. Refuses references that
 * lead elsewhere or nowhere, and loops that would never reach a part of the value.
 */
export function referencesOf(root: JsonObject): References {
  const bases = new Map<JsonObject, string>();
  const named = new Map<string, JsonObject>([[BASE, root]]);

  function register(uri: string, schema: JsonObject): void {
    if ((named.get(uri) ?? schema) !== schema) {
      throw new Failure(`Two subschemas are named ${quote(uri.replace(BASE, ""))}. Rename one.`);
    }
    named.set(uri, schema);
  }

  function index(schema: JsonObject, outer: string): void {
    if (bases.has(schema)) return;
    if (bases.size === MOST_SUBSCHEMAS) {
      throw new Failure(`It has more than ${MOST_SUBSCHEMAS} subschemas. Simplify it.`);
    }
    if ("$async" in schema) throw new Failure('"$async" is not JSON Schema. Remove it.');
    const [base, fragment] = typeof schema.$id === "string" ? splitUri(schema.$id, outer) : [outer];
    if (base !== outer) register(base, schema);
    for (const anchor of [fragment, schema.$anchor, schema.$dynamicAnchor]) {
      if (anchor && typeof anchor === "string") register(`${base}#${anchor}`, schema);
    }
    bases.set(schema, base);
    for (const [, child] of subschemas(schema)) index(child, base);
  }

  function resolve(reference: Json, from: string): Schema {
    if (typeof reference !== "string") throw new Failure('A "$ref" must be a string.');
    const [base, fragment] = splitUri(reference, from);
    if (!named.has(base)) {
      throw new Failure(
        `The reference ${quote(reference)} leads outside the schema, and nothing is fetched. ` +
          'Copy that schema into "$defs" and refer to "#/$defs/NAME".',
      );
    }
    const target = /^(\/|$)/.test(fragment)
      ? followPointer(named.get(base)!, fragment)
      : named.get(`${base}#${fragment}`);
    if (!isSchema(target)) {
      throw new Failure(`The reference ${quote(reference)} leads to no schema. Check its path.`);
    }
    // A pointer may lead to a place where no keyword expects a schema.
    if (isJsonObject(target)) index(target, base);
    return target;
  }

  index(root, BASE);
  const references = new Map<JsonObject, Schema[]>();
  for (const [schema, base] of bases) {
    const keywords = REFERENCE_KEYWORDS.filter((keyword) => keyword in schema);
    references.set(schema, keywords.map((keyword) => resolve(schema[keyword], base)));
  }
  refuseOverriddenAnchors([...bases.keys()]);
  refuseLoops(references);
  return references;
}

function splitUri(reference: string, base: string): [string, string] {
  const [, address, fragment] = /^([^#]*)#?([^]*)$/.exec(reference)!;
  const uri = address ? URL.parse(address, base)?.href ?? address : base;
  try {
    return [uri, decodeURIComponent(fragment)];
  } catch {
    return [uri, fragment];
  }
}

function followPointer(from: Json, pointer: string): Json | undefined {
  return parsePointer(pointer).reduce<Json | undefined>(
    (at, step) =>
      typeof at === "object" && at && Object.hasOwn(at, step)
        ? (at as JsonObject)[step]
        : undefined,
    from,
  );
}

export function parsePointer(pointer: string): string[] {
  return pointer.split("/").slice(1).map((step) =>
    step.replaceAll("~1", "/").replaceAll("~0", "~")
  );
}

/** While each dynamic anchor is declared once, `$dynamicRef` means the same as `$ref`. */
function refuseOverriddenAnchors(schemas: JsonObject[]): void {
  const anchors = schemas.flatMap(({ $dynamicAnchor }) => $dynamicAnchor ?? []);
  if (new Set(anchors).size === anchors.length) return;
  throw new Failure('A "$dynamicAnchor" is declared twice, which is not supported. Use "$ref".');
}

function refuseLoops(references: References): void {
  const done = new Set<JsonObject>();
  const open = new Set<JsonObject>();
  const visit = (schema: Schema): void => {
    if (typeof schema === "boolean" || done.has(schema)) return;
    if (open.has(schema) || open.size > LONGEST_CHAIN) {
      throw new Failure(
        `Its "$ref"s form a loop, or a chain of over ${LONGEST_CHAIN}, that never reaches a part ` +
          'of the value. A schema may refer to itself only beneath "properties" or "items".',
      );
    }
    open.add(schema);
    references.get(schema)!.forEach(visit);
    for (const [keyword, child] of subschemas(schema)) {
      if (IN_PLACE_KEYWORDS.has(keyword)) visit(child);
    }
    open.delete(schema);
    done.add(schema);
  };
  for (const schema of references.keys()) visit(schema);
}

function quote(text: string): string {
  return JSON.stringify(text.slice(0, 200));
}
