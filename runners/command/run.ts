/* What Python and Ruby share for code that runs once. Their shims look for its `main` themselves. */
import { attempt, Failure } from "../../lib/errors/failure.ts";
import type { JsonObject } from "../../lib/json/exact.ts";
import { JSON_WIRE, type Wire } from "../wire.ts";
import { commandInput } from "./words.ts";
import { COMMAND_WIRE } from "./wire.ts";

/** A reply starts with this if it comes from an entry point, and not from a script. */
const FROM_FUNCTION = "=";

export const RUN_WIRE: Wire = {
  ...COMMAND_WIRE,
  reply: (kind, payload, output) =>
    payload.startsWith(FROM_FUNCTION)
      ? JSON_WIRE.reply(kind, payload.slice(FROM_FUNCTION.length), output)
      : COMMAND_WIRE.reply(kind, payload, output),
};

/** Whether a call's arguments are a command line and standard input, and nothing else. */
export function isCommandInput(values: JsonObject): boolean {
  const names = Object.keys(values);
  return names.length > 0 && names.every((name) => name === "args" || name === "stdin");
}

/** What a shim needs to run the source either way: as a script, or by calling its `main`. */
export function describeArguments(values: JsonObject): object {
  const input = attempt(() => commandInput(values));
  return {
    names: Object.keys(values),
    wantsScript: isCommandInput(values),
    command: input instanceof Failure ? { problem: input.message } : input,
  };
}
