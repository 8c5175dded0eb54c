import type { ErrorObject } from "ajv";
import { type Json, stringifyExact } from "../json/exact.ts";
import { didYouMean } from "../text/nearest.ts";
import { exactArgument } from "./exact_keywords.ts";
import { stepsOf } from "./references.ts";
import { typeOf } from "./walk.ts";

const MOST_PROBLEMS = 20;

const TYPES: Record<string, string> = {
  array: "an array",
  boolean: "true or false",
  integer: "an integer",
  number: "a number",
  object: "an object",
  string: "a string",
};

/** What a keyword demands; `%` stands for its argument. */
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

/** ajv's errors as sentences, each of which names its place in `value`. */
export function describe(errors: ErrorObject[], value: Json): string[] {
  // These two only repeat the errors beneath them.
  const telling = errors.filter(({ keyword }) => keyword !== "if" && keyword !== "propertyNames");
  const shown = new Set(telling.slice(0, MOST_PROBLEMS).map((error) => sentence(error, value)));
  const more = telling.length - MOST_PROBLEMS;
  return more > 0 ? [...shown, `and ${more} more`] : [...shown];
}

function sentence(error: ErrorObject, root: Json): string {
  const { keyword, params, parentSchema = {}, propertyName } = error;
  const steps = stepsOf(error.instancePath);
  const branch = /.*\/(?:anyOf|oneOf)\/(\d+)\//.exec(error.schemaPath)?.[1];
  const aside = branch === undefined ? "" : ` (alternative ${Number(branch) + 1})`;
  const place = (...more: string[]): string => pathOf([...steps, ...more], root) + aside;
  if ("missingProperty" in params) {
    const cause = params.property === undefined
      ? ""
      : ` when ${pathOf([...steps, params.property], root)} is given`;
    return `${place(params.missingProperty)} is required${cause}`;
  }
  const stray = params.additionalProperty ?? params.unevaluatedProperty;
  if (stray !== undefined) {
    const nearest = didYouMean(stray, Object.keys(parentSchema.properties ?? {}));
    return `${place(stray)} is not allowed${nearest && "."}${nearest}`;
  }
  if (keyword === "false schema") return `${place()} is not allowed`;
  const demand = keyword === "type"
    ? `must be ${[params.type].flat().map((type) => TYPES[type] ?? type).join(" or ")}`
    : keyword in DEMANDS
    ? `must ${DEMANDS[keyword]}`.replace("%", () => brief(exactArgument(parentSchema, keyword)))
    : error.message!.replace("NOT", "not");
  if (propertyName !== undefined) return `the name of ${place(propertyName)} ${demand}`;
  const found = steps.reduce((at, step) => (at as Record<string, Json>)[step], root);
  return `${place()} ${demand}; found ${sample(found)}`;
}

/** `"rows[2].name"`, as a programmer would write it. */
function pathOf(steps: string[], root: Json): string {
  let at: Json | undefined = root;
  const parts = steps.map((step, index) => {
    const part = Array.isArray(at) ? `[${step}]` : (index > 0 ? "." : "") + step.slice(0, 100);
    at = (at as Record<string, Json> | undefined)?.[step];
    return part;
  });
  return steps.length === 0 ? "the value" : JSON.stringify(parts.join(""));
}

/** A string is shown whole or not at all, so that a secret in it can still be masked. */
function sample(value: Json): string {
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (typeOf(value) === "object") return "an object";
  const long = typeof value === "string" && value.length > 60;
  return long ? `a string of ${value.length} characters` : brief(value);
}

function brief(value: Json): string {
  const text = stringifyExact(value);
  return text.length > 300 ? `${text.slice(0, 300).toWellFormed()}…` : text;
}
