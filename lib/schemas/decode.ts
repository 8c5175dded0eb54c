import { Failure } from "../errors/failure.ts";
import { type Json, type JsonObject, parseExact } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import { ANY, type Shape, shapeOf } from "./structure/shape.ts";
import { typeOf } from "./structure/walk.ts";

/**
 * Undoes a client's sending of objects, arrays, numbers and the like as JSON strings, wherever the
 * schema accepts no string. A property that is null where the schema accepts no null is unset. Returns `args` itself if there is nothing to do.
 */
export function decodeArguments(schema: JsonObject, args: JsonObject): JsonObject {
  try {
    return decode(args, shapeOf(schema), LIMITS.argumentDepth) as JsonObject;
  } catch (error) {
    // It is for the validator to say what is wrong with the schema.
    if (error instanceof Failure || error instanceof RangeError) return args;
    throw error;
  }
}

function decode(value: Json, shape: Shape, depthLeft: number): Json {
  if (shape === ANY) return value;
  if (typeof value === "string") {
    if (shape.types.has("string")) return value;
    const parsed = parse(value, depthLeft);
    const fits = parsed !== undefined && shape.types.has(typeOf(parsed));
    return fits ? decode(parsed, shape, depthLeft) : value;
  }
  if (typeof value !== "object" || value === null || depthLeft === 0) return value;
  let copy: JsonObject | undefined;
  for (const step of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = (value as JsonObject)[step];
    if (typeof member !== "string" && typeof member !== "object") continue;
    if (member === null && typeof step === "string" && isUnsetByNull(step, shape)) {
      delete (copy ??= { ...value } as JsonObject)[step];
      continue;
    }
    const decoded = decode(member, shape.member(step), depthLeft - 1);
    if (decoded === member) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as JsonObject;
    copy[step] = decoded;
  }
  return copy ?? value;
}

/** Only a property that the schema names counts. In a map of any keys, null is a wrong value. */
function isUnsetByNull(key: string, shape: Shape): boolean {
  return !shape.member(key).types.has("null") && shape.member(key) !== shape.member("\0");
}

/** A string must not bring in what a message could not: more depth, or an infinite number. */
function parse(text: string, depthLeft: number): Json | undefined {
  if (!/^\s*[[{\dtfn-]/.test(text)) return undefined;
  const isWithinLimits = (value: Json, depthLeft: number): boolean =>
    typeof value === "object" && value !== null
      ? depthLeft > 0 &&
        Object.values(value).every((member) => isWithinLimits(member, depthLeft - 1))
      : typeof value !== "number" || Number.isFinite(value);
  try {
    const value = parseExact(text);
    return isWithinLimits(value, depthLeft) ? value : undefined;
  } catch {
    return undefined;
  }
}
