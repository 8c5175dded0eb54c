/** A JSON value in which an integer past 2^53 is a bigint, so that it keeps every digit. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** V8 finds 16 repeated `\d` several times faster than it finds `\d{16}`. */
const LONG_DIGITS = new RegExp("\\d".repeat(16));
const INTEGER = /^(-?\d+)(\.0+)?$/;
const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Converts a JSON number literal, to a bigint if it is an integer that a double could round. */
export function exactNumber(literal: string): number | bigint {
  const value = Number(literal);
  if (Number.isSafeInteger(value)) return value;
  const [, digits, point] = INTEGER.exec(literal) ?? [];
  // Data exports often write integers with ".0". Such a number stays a double if that is exact.
  return digits && !(point && String(value) === digits) ? BigInt(digits) : value;
}

export function parseExact(text: string): Json {
  if (!LONG_DIGITS.test(text)) return JSON.parse(text);
  return JSON.parse(
    text,
    (_key: string, value: unknown, context?: { source: string }) =>
      typeof value === "number" ? exactNumber(context!.source) : value,
  );
}

export function stringifyExact(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch {
    // A replacer is several times slower, so only values that hold a bigint pay for one.
    return JSON.stringify(
      value,
      (_key, item) => typeof item === "bigint" ? rawJSON(String(item)) : item,
      indent,
    );
  }
}
