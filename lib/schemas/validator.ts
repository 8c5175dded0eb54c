import { Failure } from "../errors/failure.ts";
import { type Json, type JsonObject, parseExact, stringifyExact } from "../json/exact.ts";
import type { Check } from "./compile.ts";
import { quickTest } from "./cost.ts";
import { dialectOf } from "./dialect.ts";
import { isPlain, surelyMeets } from "./plain.ts";
import { remembering } from "./recent.ts";
import { type References, referencesOf } from "./references.ts";
import { checkInThread } from "./threads.ts";

/**
 * Every problem with `value`, in plain words; none if it is valid. A check that could be slow runs
 * in a thread, which `signal` ends.
 */
export type Validator = (value: Json, signal: () => AbortSignal) => string[] | Promise<string[]>;

/** Compiling takes about a millisecond for every five subschemas. */
const MOST_COMPILED_HERE = 200;

const validators = remembering(build);

/** Rejects with a `Failure` if the schema cannot be applied. */
export async function validatorFor(schema: JsonObject): Promise<Validator> {
  try {
    return await compiled(schema);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`The tool's schema cannot be used. ${error.message}`);
  }
}

/** As `validatorFor`, with the bare fault for a message. */
export function compiled(schema: JsonObject): Promise<Validator> {
  return validators(stringifyExact(schema));
}

export function isLarge(references: References): boolean {
  return references.size > MOST_COMPILED_HERE;
}

async function build(text: string): Promise<Validator> {
  const schema = parseExact(text) as JsonObject;
  dialectOf(schema);
  const references = referencesOf(schema);
  const inThread: Validator = (value, signal) => checkInThread({ schema: text, value }, signal());
  if (isLarge(references)) return inThread;
  const isQuick = quickTest(schema, references);
  let check: Check | undefined;
  const load = async (): Promise<Check> => check ??= (await import("./compile.ts")).compile(schema);
  if (!isPlain(schema)) await load();
  return (value, signal) => {
    if (!isQuick(value)) return inThread(value, signal);
    if (check) return check(value);
    return surelyMeets(schema, value) ? [] : load().then((check) => check(value));
  };
}
