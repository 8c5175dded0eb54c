import { Failure } from "../errors/failure.ts";
import { type Json, type JsonObject, parseExact, stringifyExact } from "../json/exact.ts";
import { cacheBySchema } from "./cache.ts";
import { dialectOf } from "./structure/dialect.ts";
import { type References, referencesOf } from "./structure/references.ts";
import { checkInThread } from "./threads.ts";

/**
 * Lists every problem with `value` in plain words, and none if it is valid. A slow check moves to a
 * thread, and only then is `signal` called for the signal that can end it.
 */
export type Validator = (value: Json, signal: () => AbortSignal) => string[] | Promise<string[]>;

/** A check may hold up the server's own thread for this long. */
const MAIN_THREAD_MS = 20;
/** Compiling takes about a millisecond for every five subschemas. */
const MOST_MAIN_THREAD_SUBSCHEMAS = 200;

/** A linear check is over in a few milliseconds if schema size times value size is within this. */
const MOST_UNTIMED_WORK = 4_000_000;

const buildCached = cacheBySchema(buildValidator);

/** Rejects with a `Failure` if the schema cannot be applied. */
export async function validatorFor(schema: JsonObject): Promise<Validator> {
  try {
    return await compileValidator(schema);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`The tool's schema cannot be used. ${error.message}`);
  }
}

/** This is `validatorFor` for a caller that introduces the failure in its own words. */
export function compileValidator(schema: JsonObject): Promise<Validator> {
  return buildCached(stringifyExact(schema));
}

/** Loads ajv and runs it once, so that a server's first call does not wait for that. */
export async function preloadValidator(): Promise<void> {
  await compileValidator({
    type: "object",
    properties: { n: { type: "integer" } },
    required: ["n"],
  });
}

/** A large schema is compiled and applied only in a thread. */
export function isLarge(references: References): boolean {
  return references.size > MOST_MAIN_THREAD_SUBSCHEMAS;
}

async function buildValidator(text: string): Promise<Validator> {
  const schema = parseExact(text) as JsonObject;
  dialectOf(schema);
  let checksInThreads = 0;
  const inThread: Validator = async (value, signal) => {
    checksInThreads++;
    try {
      return await checkInThread({ schema: text, value }, signal());
    } finally {
      checksInThreads--;
    }
  };
  const references = referencesOf(schema);
  if (isLarge(references)) return inThread;

  const [{ compile }, { runWithTimeLimit }] = await Promise.all([
    import("./ajv/compile.ts"),
    import("./time_limit.ts"),
  ]);
  const check = compile(schema);
  // A time limit costs a watchdog thread for each check, which a small, linear one can do without.
  const untimedSize = isLinear(references) ? MOST_UNTIMED_WORK / text.length : 0;
  return (value, signal) => {
    if (isSmallerThan(value, untimedSize)) return check(value);
    // Otherwise a burst of slow values would each hold up the server for the whole time limit.
    if (checksInThreads > 0) return inThread(value, signal);
    return runWithTimeLimit(() => check(value), MAIN_THREAD_MS) ?? inThread(value, signal);
  };
}

/**
 * Without references, each subschema applies at most once to each part of a value. Only regular
 * expressions could then take longer than reading that part.
 */
function isLinear(references: References): boolean {
  return [...references].every(([{ pattern, patternProperties, format }, targets]) =>
    targets.length === 0 && (pattern ?? patternProperties ?? format) === undefined
  );
}

/** A value's size counts its parts and characters. The count stops as soon as it reaches `size`. */
function isSmallerThan(value: Json, size: number): boolean {
  const parts = [value];
  for (const part of parts) {
    if (typeof part !== "object" || part === null) size -= String(part).length;
    else {
      for (const key of Array.isArray(part) ? part.keys() : Object.keys(part)) {
        if ((size -= 1 + String(key).length) <= 0) return false;
        parts.push((part as JsonObject)[key]);
      }
    }
  }
  return size > 0;
}
