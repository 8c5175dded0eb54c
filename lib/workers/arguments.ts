import { fitsIn } from "../text/clip.ts";
import { Failure, messageOf } from "../errors/failure.ts";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  parseExact,
  stringifyExact,
} from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";

export interface Arguments {
  value: JsonObject;
  json: string;
  /** The code to run, for a worker that has none of its own. */
  program?: object;
}

/**
 * Arguments that are within the limits and that every language can take. `decode` undoes what
 * clients do to values.
 */
export function checkArguments(
  sent: Json,
  decode: (value: JsonObject) => JsonObject = (value) => value,
): Arguments {
  const value = decode(objectOf(sent));
  checkValue(value, []);
  const json = stringifyExact(value);
  if (!fitsIn(json, LIMITS.argumentBytes)) {
    throw new Failure(
      `The arguments are over the limit of ${LIMITS.argumentBytes / 2 ** 20} MiB. Put the data ` +
        `in a file and give the tool a "read" scope for it.`,
    );
  }
  return { value, json };
}

/** Some clients send an object as its JSON text. */
function objectOf(sent: Json): JsonObject {
  let value = sent;
  try {
    if (typeof sent === "string") value = parseExact(sent);
  } catch (error) {
    throw new Failure(`The arguments are a string that is not JSON: ${messageOf(error)}`);
  }
  if (isJsonObject(value)) return value;
  const found = Array.isArray(value) ? "an array" : value === null ? "null" : `a ${typeof value}`;
  throw new Failure(`The arguments must be a JSON object, but they are ${found}.`);
}

function checkValue(value: Json, path: (string | number)[]): void {
  if (typeof value === "string") {
    if (!value.isWellFormed()) refuse("a lone surrogate, which is not text,", path);
  } else if (typeof value === "number") {
    if (!Number.isFinite(value)) refuse("a number too large for a float", path);
  } else if (typeof value === "object" && value !== null) {
    if (path.length >= LIMITS.argumentDepth) {
      throw new Failure(
        `The arguments are nested deeper than the limit of ${LIMITS.argumentDepth} levels.`,
      );
    }
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      if (typeof key === "string") checkValue(key, path);
      checkValue((value as JsonObject)[key], path);
      path.pop();
    }
  }
}

function refuse(what: string, path: (string | number)[]): never {
  const place = path.map((key) => `[${JSON.stringify(key)}]`).join("");
  throw new Failure(`There is ${what} at arguments${place}.`);
}
