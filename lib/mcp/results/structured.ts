import { exactNumber, type Json, type JsonObject } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";

const MAY_ROUND = /[\d.]{16}|\de[+-]?\d{3}/i;
/** Strings are matched too, so that digits within them are passed over. */
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|\d[\d.e+-]*/gi;
/** A little past this depth, a client's parser fails and the client drops the connection. */
const DEEPEST = LIMITS.argumentDepth + 16;

/** Parses a JSON object, unless a client would round a number in it or find it too deep. */
export function structuredForm(text: string): JsonObject | undefined {
  if (MAY_ROUND.test(text) && text.match(STRING_OR_NUMBER)?.some(isRounded)) return undefined;
  const value = parseWellFormed(text) as JsonObject;
  return text.length > 2 * DEEPEST && isDeeper(value, DEEPEST) ? undefined : value;
}

/** Replaces lone surrogates, because Python's client drops a whole message that holds one. */
export function parseWellFormed(text: string): Json {
  const escapes = /\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)/gi;
  return JSON.parse(text.replace(escapes, (escape, lone) => lone ? "\\ufffd" : escape));
}

function isRounded(token: string): boolean {
  if (token.startsWith('"')) return false;
  const value = exactNumber(token);
  return typeof value === "bigint" || digitsOf(token) !== digitsOf(String(value));
}

function digitsOf(number: string): string {
  return /[1-9](.*[1-9])?/.exec(number.replace(/e.*|\./gi, ""))?.[0] ?? "";
}

function isDeeper(value: Json, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeper(item, levels - 1));
}
