import { _, Ajv, type CodeKeywordDefinition, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { Failure, messageOf } from "../../errors/failure.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/exact.ts";
import { compilePattern, type Dialect, dialectOf } from "../structure/dialect.ts";
import { EXACT_KEYWORDS, roundBigints } from "./exact_keywords.ts";
import { describeErrors } from "./problems.ts";
import { referencesOf } from "../structure/references.ts";
import { mapSchemas, NAMING_KEYWORDS, REFERENCE_KEYWORDS, type Schema } from "../structure/walk.ts";

export type Check = (value: Json) => string[];

/** This keyword is added to every subschema. It stops a check before its errors fill the heap. */
const ERROR_BOUND = "toolkiln:errors";

const OPTIONS: Options = {
  strict: false,
  logger: false,
  verbose: true,
  ownProperties: true,
  strictNumbers: true,
  inlineRefs: false,
  code: { optimize: false, regExp: Object.assign(compilePattern, { code: "compilePattern" }) },
};

function newAjv(dialect: Dialect, options: Options): Ajv {
  const ajv = new (dialect === "draft-07" ? Ajv : Ajv2020)({ ...OPTIONS, ...options });
  for (const definition of EXACT_KEYWORDS) {
    ajv.removeKeyword(definition.keyword as string).addKeyword(definition);
  }
  return ajv;
}

/** The returned check can take any amount of time, so the caller must run it with a time limit. */
export function compile(schema: JsonObject): Check {
  const dialect = dialectOf(schema);
  const prepared = roundBigints(resolveReferences(schema)) as JsonObject;
  const build = (allErrors: boolean, mostErrors: number): ValidateFunction => {
    // An instance remembers all that it has compiled, so each schema gets its own.
    const options = { allErrors, meta: false, validateSchema: false, formats: fullFormats };
    try {
      return newAjv(dialect, options).addKeyword(errorBound(mostErrors)).compile(prepared);
    } catch (error) {
      throw new Failure(`${messageOf(error).slice(0, 500)}. Correct the schema.`);
    }
  };
  const findAll = build(true, 1_000);
  let findFirst: ValidateFunction | undefined;
  return (value) => {
    const all = run(findAll, value);
    if (all) return all;
    const first = run(findFirst ??= build(false, 200_000), value);
    if (!first) return ["the value is too large or too deep to check against this schema"];
    return first.length > 0 ? [...first, "and many more"] : [];
  };
}

const metaValidators = new Map<Dialect, ValidateFunction>();

/** Lists what is wrong with a schema, by the rules of its dialect. */
export function metaProblems(schema: JsonObject, dialect: Dialect): string[] {
  if (!metaValidators.has(dialect)) {
    const ajv = newAjv(dialect, { allErrors: true, validateFormats: false, validateSchema: false });
    metaValidators.set(dialect, ajv.getSchema(ajv.defaultMeta() as string) as ValidateFunction);
  }
  return run(metaValidators.get(dialect)!, schema) ?? ["it is nested too deeply"];
}

/** Returns the problems, or nothing if there were too many errors or the stack overflowed. */
function run(validate: ValidateFunction, value: Json): string[] | undefined {
  try {
    const holder = roundBigints([value]) as Json[];
    const place = { parentData: holder, parentDataProperty: 0 };
    const valid = validate(holder[0], place as unknown as Parameters<ValidateFunction>[1]);
    return valid ? [] : describeErrors(validate.errors!, value);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  } finally {
    // The errors refer to the value, and would keep it in memory.
    validate.errors = null;
  }
}

function errorBound(most: number): CodeKeywordDefinition {
  return {
    keyword: ERROR_BOUND,
    code: ({ gen }) => void gen.if(_`errors > ${most}`, () => gen.throw(_`new RangeError()`)),
  };
}

/** Copies a schema with each reference as a plain pointer, so ajv follows only what was checked. */
function resolveReferences(root: JsonObject): JsonObject {
  const references = referencesOf(root);
  const targets = new Map<Schema, number>();
  const refer = (target: Schema): JsonObject => {
    if (!targets.has(target)) targets.set(target, targets.size);
    return { $ref: `#/$defs/${targets.get(target)}` };
  };
  for (const target of [...references.values()].flat()) refer(target);
  const copy = (schema: Schema): Json => {
    if (typeof schema === "boolean") return schema;
    const own: JsonObject = Object.fromEntries(
      Object.entries(schema)
        .filter(([keyword]) => !isHiddenFromAjv(keyword, schema))
        .map(([keyword, value]) => [keyword, mapSchemas(keyword, value, copyOrRefer)]),
    );
    const referred = references.get(schema)!.map(refer);
    if (referred.length > 0) own.allOf = [own.allOf ?? [], referred].flat();
    // ajv skips a property of this name, but not a pattern for it.
    if (isJsonObject(own.properties) && Object.hasOwn(own.properties, "__proto__")) {
      const patterns = own.patternProperties as JsonObject | undefined;
      own.patternProperties = { ...patterns, "^__proto__$": own.properties["__proto__"] };
    }
    return { ...own, [ERROR_BOUND]: true };
  };
  const copyOrRefer = (schema: Schema): Json =>
    typeof schema === "object" && targets.has(schema) ? refer(schema) : copy(schema);
  const $defs = Object.fromEntries([...targets].map(([target, at]) => [at, copy(target)]));
  return { ...copyOrRefer(root) as JsonObject, $defs };
}

function isHiddenFromAjv(keyword: string, schema: JsonObject): boolean {
  return NAMING_KEYWORDS.has(keyword) || REFERENCE_KEYWORDS.includes(keyword) ||
    keyword.startsWith("$recursive") ||
    keyword === "nullable" && !("type" in schema);
}
