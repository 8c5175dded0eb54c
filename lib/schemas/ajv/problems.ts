import type { ErrorObject } from "ajv";
import { type Json, stringifyExact } from "../../json/exact.ts";
import { didYouMean } from "../../text/nearest.ts";
import { exactArgument } from "./exact_keywords.ts";
import { parsePointer } from "../structure/references.ts";
import { typeOf } from "../structure/walk.ts";

const MOST_PROBLEMS = 20;
/*
 * A key or a string of the value is shown whole or not at all. It may hold a credential, which is
 * masked later, and a cut would leave a part that the mask cannot recognise.
 */
const LONGEST_KEY = 1_000;
const LONGEST_STRING = 60;

const TYPES: Record<string, string> = {
  array: "an array",
  boolean: "true or false",
  integer: "an integer",
  number: "a number",
  object: "an object",
  string: "a string",
};

/** This words what each keyword demands, with `%` in place of the keyword's argument. */
const DEMANDS: Record<string, string> = {
  minimum: "be at least %",
  maximum: "be at most %",
  exclusiveMinimum: "be more than %",
  exclusiveMaximum: "be less than %",
  multipleOf: "be a multiple of %",
  const: "be %",
  enum: "be one of %",
  minLength: "have at least % characters",
  maxLength: "have at most % characters",
  pattern: "match the pattern %",
  format: "have the format %",
  minItems: "have at least % items",
  maxItems: "have at most % items",
  uniqueItems: "not repeat an item",
  anyOf: "match one of its alternatives",
  oneOf: "match exactly one of its alternatives",
  not: 'not match the schema under "not"',
};

/** Turns ajv's errors into sentences, each of which names its place in `value`. */
export function describeErrors(errors: ErrorObject[], value: Json): string[] {
  // These two only repeat the errors beneath them.
  const relevant = errors.filter(({ keyword }) => keyword !== "if" && keyword !== "propertyNames");
  const shown = new Set(
    relevant.slice(0, MOST_PROBLEMS).map((error) => describeError(error, value)),
  );
  const more = relevant.length - MOST_PROBLEMS;
  return more > 0 ? [...shown, `and ${more} more`] : [...shown];
}

function describeError(error: ErrorObject, root: Json): string {
  const { keyword, params, parentSchema = {}, propertyName } = error;
  const steps = parsePointer(error.instancePath);
  const branch = /.*\/(?:anyOf|oneOf)\/(\d+)\//.exec(error.schemaPath)?.[1];
  const alternative = branch === undefined ? "" : ` (alternative ${Number(branch) + 1})`;
  const place = (...more: string[]): string => pathOf([...steps, ...more], root) + alternative;
  if ("missingProperty" in params) {
    const cause = params.property === undefined
      ? ""
      : ` when ${pathOf([...steps, params.property], root)} is given`;
    return `${place(params.missingProperty)} is required${cause}`;
  }
  const extraProperty = params.additionalProperty ?? params.unevaluatedProperty;
  if (extraProperty !== undefined) {
    const nearest = didYouMean(extraProperty, Object.keys(parentSchema.properties ?? {}));
    return `${place(extraProperty)} is not allowed${nearest && "."}${nearest}`;
  }
  if (keyword === "false schema") return `${place()} is not allowed`;
  const demand = keyword === "type"
    ? `must be ${[params.type].flat().map((type) => TYPES[type] ?? type).join(" or ")}`
    : keyword in DEMANDS
    ? `must ${DEMANDS[keyword]}`.replace(
      "%",
      () => abbreviate(exactArgument(parentSchema, keyword)),
    )
    : error.message!.replace("NOT", "not");
  if (propertyName !== undefined) return `the name of ${place(propertyName)} ${demand}`;
  const found = steps.reduce((at, step) => (at as Record<string, Json>)[step], root);
  return `${place()} ${demand}; found ${describeValue(found)}`;
}

/** Writes a path as a programmer would, such as `"rows[2].name"`. */
function pathOf(steps: string[], root: Json): string {
  let at: Json | undefined = root;
  const parts = steps.map((step, index) => {
    const key = step.length > LONGEST_KEY ? `(a key of ${step.length} characters)` : step;
    const part = Array.isArray(at) ? `[${step}]` : (index > 0 ? "." : "") + key;
    at = (at as Record<string, Json> | undefined)?.[step];
    return part;
  });
  return steps.length === 0 ? "the value" : JSON.stringify(parts.join(""));
}

function describeValue(value: Json): string {
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (typeOf(value) === "object") return "an object";
  if (typeof value !== "string") return abbreviate(value);
  const isLong = value.length > LONGEST_STRING;
  return isLong ? `a string of ${value.length} characters` : JSON.stringify(value);
}

function abbreviate(value: Json): string {
  const text = stringifyExact(value);
  return text.length > 300 ? `${text.slice(0, 300).toWellFormed()}…` : text;
}
