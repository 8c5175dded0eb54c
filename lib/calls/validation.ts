import { commandInput } from "../../runners/command/words.ts";
import type { Entry } from "../catalog/entry.ts";
import { cancelled, Failure } from "../errors/failure.ts";
import { type Json, type JsonObject, parseExact, stringifyExact } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import { decodeArguments } from "../schemas/decode.ts";
import { type Validator, validatorFor } from "../schemas/validator.ts";
import { clip } from "../text/clip.ts";
import { timedOut } from "../workers/faults.ts";
import type { Outcome } from "../workers/outcome.ts";
import { type Arguments, checkArguments } from "../workers/arguments.ts";

interface TimeLimit {
  timeoutMs: number;
  signal?: AbortSignal;
}

const validators = new WeakMap<JsonObject, Validator>();

/** Decodes a call's arguments and throws unless they fit the schema. Tells how long that took. */
export async function validateArguments(
  { name, input_schema: schema = { type: "object" }, call_style, command_line }: Entry,
  sent: Json | undefined,
  limit: TimeLimit,
): Promise<{ args: Arguments; spentMs: number }> {
  const args = checkArguments(sent ?? {}, (value) => decodeArguments(schema, value));
  const { problems, spentMs } = await validate(schema, args.value, limit);
  if (!problems && call_style === "command") {
    return { args: checkArguments(commandInput(args.value, command_line)), spentMs };
  }
  if (!problems) return { args, spentMs };
  throw new Failure(
    `Invalid arguments for "${name}":\n${problems}\n` +
      `Its input schema is: ${clip(stringifyExact(schema), LIMITS.logBytes)}`,
  );
}

/** Turns a result that does not fit the tool's `output_schema` into a fault. */
export async function validateResult(
  { output_schema: schema }: Entry,
  outcome: Outcome,
  limit: TimeLimit,
): Promise<Outcome> {
  if (!schema || "fault" in outcome) return outcome;
  const { problems } = await validate(schema, parseExact(outcome.json), limit);
  if (!problems) return outcome;
  const { json: _, remedies, ...rest } = outcome;
  const message = `The result does not match the tool's output_schema:\n${problems}`;
  return { ...rest, fault: { type: "InvalidResult", message, remedies } };
}

/** A schema can be made to take minutes, so validation runs under the call's time limit. */
async function validate(
  schema: JsonObject,
  value: Json,
  { timeoutMs, signal }: TimeLimit,
): Promise<{ problems: string; spentMs: number }> {
  let validator = validators.get(schema);
  if (!validator) validators.set(schema, validator = await validatorFor(schema));
  const began = performance.now();
  let deadline: AbortSignal | undefined;
  try {
    const found = await validator(value, () => {
      deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
      return signal ? AbortSignal.any([signal, deadline]) : deadline;
    });
    const problems = found.map((problem) => `- ${problem}`).join("\n");
    return { problems, spentMs: performance.now() - began };
  } catch (error) {
    if (signal?.aborted) throw cancelled();
    if (!deadline?.aborted) throw error;
    const { message, remedies } = timedOut(timeoutMs);
    throw new Failure(
      `${message} The time went on checking a value against the tool's schema: look for a ` +
        `"pattern" that backtracks.`,
      { code: "over_limit", remedies },
    );
  }
}
