import { hash } from "node:crypto";
import { isJsonObject, stringifyExact } from "./exact.ts";

/** JSON text that is the same for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join()}]`;
  if (!isJsonObject(value)) return stringifyExact(value ?? null);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`).join()}}`;
}

/** SHA-256 of a JSON value's content, in hex. */
export function digestOf(value: unknown): string {
  return hash("sha256", canonicalJson(value));
}
