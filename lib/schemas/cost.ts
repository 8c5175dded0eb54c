import { isJsonObject, type Json, type JsonObject } from "../json/exact.ts";
import type { References } from "./references.ts";
import { NAMING, type Schema, subschemas } from "./walk.ts";

/** An upper bound on the steps of one check that may run in the server's thread: a few ms. */
const BUDGET = 20_000_000;
/** Applying one subschema to one value, in steps of a regular expression. */
const VISIT = 20;

/** Formats by the power of the text's length that bounds their time. Others have no known bound. */
const FORMAT_DEGREES = new Map([
  ...["date", "time", "date-time", "uuid", "ipv4", "int32", "int64", "float", "double", "password"]
    .map((format): [string, number] => [format, 1]),
  ...["email", "hostname", "uri", "duration"].map((format): [string, number] => [format, 3]),
]);

/** Bounds the time of a match by `factor * length ** degree`. */
interface Matching {
  factor: number;
  degree: number;
}

/** Returns a test for whether checking a value against `root` is sure to be quick. */
export function quickTest(root: JsonObject, references: References): (value: Json) => boolean {
  const visits = visitsOf(root, references);
  const matchings = [...references.keys()].flatMap(matchingsOf);
  const degree = matchings.reduce((most, { degree }) => Math.max(most, degree), 0);
  const factor = matchings.reduce((sum, { factor }) => sum + factor, 0);
  // Without references a pattern is applied once to a text; with them, at most once a visit.
  const repeats = [...references.values()].some(({ length }) => length > 0) ? visits : 1;
  const costOfText = ({ length }: string): number =>
    visits * (VISIT + length) + (factor && repeats * factor * (length + 2) ** degree);
  return (value) => {
    let left = BUDGET;
    const spend = (value: Json, depth: number): boolean => {
      // "enum", "const" and "uniqueItems" read a value again at each level above it.
      left -= typeof value === "string" ? costOfText(value) : visits * (VISIT + depth);
      if (!(left >= 0) || depth > 200) return false;
      if (Array.isArray(value)) return value.every((item) => spend(item, depth + 1));
      if (!isJsonObject(value)) return true;
      for (const key in value) {
        left -= costOfText(key);
        if (!spend(value[key], depth + 1)) return false;
      }
      return true;
    };
    return spend(value, 0);
  };
}

/** The most subschemas that can apply to any one part of a value. Infinite under recursion. */
function visitsOf(root: JsonObject, references: References): number {
  const counts = new Map<JsonObject, number>();
  const count = (schema: Schema, depth: number): number => {
    if (typeof schema === "boolean") return 1;
    if (counts.has(schema) || depth > 200) return counts.get(schema) ?? Infinity;
    counts.set(schema, Infinity);
    let widestProperty = 0;
    let sum = 1 + (Array.isArray(schema.required) ? schema.required.length / 10 : 0);
    for (const target of references.get(schema)!) sum += count(target, depth + 1);
    for (const [keyword, child] of subschemas(schema)) {
      if (NAMING.has(keyword)) continue;
      const visits = count(child, depth + 1);
      if (keyword !== "properties") sum += visits;
      else [widestProperty, sum] = [Math.max(widestProperty, visits), sum + 0.1];
    }
    counts.set(schema, sum + widestProperty);
    return sum + widestProperty;
  };
  return count(root, 0);
}

function matchingsOf({ pattern, patternProperties, format }: JsonObject): Matching[] {
  const patterns = isJsonObject(patternProperties) ? Object.keys(patternProperties) : [];
  if (typeof pattern === "string") patterns.push(pattern);
  const matchings = patterns.map(matchingOf);
  if (typeof format !== "string") return matchings;
  return [...matchings, { factor: 1, degree: FORMAT_DEGREES.get(format) ?? Infinity }];
}

/**
 * Counts the choices that a match can backtrack over: a length for each open repeat, two for each
 * `?` or `|`. A repeated group or a backreference has no such bound. Escaped marks count too,
 * which only errs towards the worker.
 */
function matchingOf(pattern: string): Matching {
  if (/\)[*+{]|\\[1-9k]/.test(pattern) || pattern.length > 1_000) {
    return { factor: 1, degree: Infinity };
  }
  const count = (marks: RegExp): number => pattern.match(marks)?.length ?? 0;
  return { factor: 2 ** count(/[?|]/g), degree: 2 + count(/[*+]|\{\d*,/g) };
}
