import type { AnySchemaObject, FuncKeywordDefinition } from "ajv";
import { canonicalJson } from "../../json/digest.ts";
import type { Json, JsonObject } from "../../json/exact.ts";

/**
 * ajv knows only doubles, so it is given copies in which each bigint is rounded. The keywords here
 * replace those of its own that compare values, and look up what was really sent. They also take
 * 19.99 for a multiple of 0.01, and find repeated items in linear time.
 */
const originals = new WeakMap<object, Json>();

type Numeric = number | bigint;
type Place = { parentData: object; parentDataProperty: string | number };

/** Returns a copy with every bigint rounded to a double, or `value` itself if it holds none. */
export function roundBigints(value: Json): Json {
  if (typeof value === "bigint") {
    return Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, Number(value)));
  }
  if (typeof value !== "object" || value === null) return value;
  let copy: JsonObject | undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = (value as JsonObject)[key];
    const changed = roundBigints(member);
    if (Object.is(changed, member)) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as JsonObject;
    copy[key] = changed;
  }
  if (copy) originals.set(copy, value);
  return copy ?? value;
}

/** Looks up what `data`, found at `place` in a rounded copy, was before rounding. */
function originalOf(data: Json, { parentData, parentDataProperty }: Place): Json {
  if (typeof data === "object") return (data && originals.get(data)) ?? data;
  if (typeof data !== "number") return data;
  return (originals.get(parentData) as JsonObject | undefined)?.[parentDataProperty] ?? data;
}

export function exactArgument(schema: AnySchemaObject, keyword: string): Json {
  return originalOf(schema[keyword], { parentData: schema, parentDataProperty: keyword });
}

export const EXACT_KEYWORDS: FuncKeywordDefinition[] = [
  numericKeyword("minimum", (value, limit) => value >= limit),
  numericKeyword("maximum", (value, limit) => value <= limit),
  numericKeyword("exclusiveMinimum", (value, limit) => value > limit),
  numericKeyword("exclusiveMaximum", (value, limit) => value < limit),
  numericKeyword("multipleOf", isMultiple),
  keyword({ keyword: "const" }, (only) => isAmong([only])),
  keyword({ keyword: "enum", schemaType: "array" }, (choices) => isAmong(choices as Json[])),
  keyword(
    { keyword: "uniqueItems", type: "array", schemaType: "boolean" },
    (unique) => (items) =>
      !unique || new Set((items as Json[]).map(canonicalJson)).size === (items as Json[]).length,
  ),
];

function keyword(
  definition: FuncKeywordDefinition & { keyword: string },
  testFor: (argument: Json) => (value: Json) => boolean,
): FuncKeywordDefinition {
  return {
    ...definition,
    errors: false,
    compile(_argument, schema) {
      const test = testFor(exactArgument(schema, definition.keyword));
      return (data, place) => test(originalOf(data, place!));
    },
  };
}

function numericKeyword(
  name: string,
  test: (value: Numeric, argument: Numeric) => boolean,
): FuncKeywordDefinition {
  return keyword(
    { keyword: name, type: "number", schemaType: "number" },
    (argument) => (value) => test(value as Numeric, argument as Numeric),
  );
}

function isAmong(choices: Json[]): (value: Json) => boolean {
  const texts = new Set(choices.map(canonicalJson));
  return (value) => texts.has(canonicalJson(value));
}

function isMultiple(value: Numeric, step: Numeric): boolean {
  if ([value, step].some((number) => typeof number === "number" && !Number.isFinite(number))) {
    return false;
  }
  const [a, b] = [toDecimal(value), toDecimal(step)];
  const least = Math.min(a.power, b.power);
  const scaled = ({ digits, power }: typeof a): bigint => digits * 10n ** BigInt(power - least);
  return b.digits !== 0n && scaled(a) % scaled(b) === 0n;
}

/** Splits a number, as it is written, into `digits * 10 ** power`. */
function toDecimal(value: Numeric): { digits: bigint; power: number } {
  if (typeof value === "bigint") return { digits: value, power: 0 };
  const [mantissa, exponent = "0"] = String(value).split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return { digits: BigInt(whole + fraction), power: Number(exponent) - fraction.length };
}
