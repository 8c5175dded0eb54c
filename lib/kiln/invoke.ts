import type { Progress, Reply } from "../../runners/wire.ts";
import { checkArguments } from "../workers/arguments.ts";
import { CANCELLED, timedOut } from "../workers/faults.ts";
import type { Outcome } from "../workers/outcome.ts";
import { runOn } from "../workers/run.ts";
import { clip } from "../text/clip.ts";
import { Failure } from "../errors/failure.ts";
import { type Json, type JsonObject, parseExact, stringifyExact } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import { decodeArguments } from "../schemas/decode.ts";
import { type Validator, validatorFor } from "../schemas/validator.ts";
import { refusalAdvice } from "./advice.ts";
import type { CallContext, Core } from "./core.ts";
import { diagnosed } from "./diagnose.ts";
import type { Runnable } from "./runnables.ts";

const validators = new WeakMap<JsonObject, Validator>();

/** One call of an allowed tool, from its arguments to its checked result. */
export async function invoke(
  core: Core,
  runnable: Runnable,
  call: CallContext & { args: Json | undefined },
): Promise<Outcome> {
  const { entry } = runnable;
  const { signal, callers = [] } = call;
  const schema = entry.input_schema!;
  const timeoutMs = entry.timeout_ms ?? core.options.timeoutMs;
  const args = checkArguments(call.args ?? {}, (value) => decodeArguments(schema, value));
  // The process starts while the schema compiles. It runs no tool code until it is sent a call.
  core.runnables.pools.of(runnable).warm();
  const input = await check(schema, args.value, { timeoutMs, signal });
  if (input.problems.length > 0) {
    throw new Failure(
      `Invalid arguments for "${entry.name}":\n${listed(input.problems)}\n` +
        `Its input schema is: ${clip(stringifyExact(schema), LIMITS.logBytes)}`,
    );
  }
  const ran = await runOn(core.runnables.pools.of(runnable), args, {
    timeoutMs,
    spentMs: input.spentMs,
    signal,
    onProgress: call.onProgress,
    callTool: (name, args, signal) =>
      callOther(core, runnable, { name, args, signal, callers, onProgress: call.onProgress }),
  });
  const outcome = diagnosed(core, runnable, ran);
  if ("fault" in outcome || !entry.output_schema) return outcome;
  const output = await check(entry.output_schema, parseExact(outcome.json), { timeoutMs, signal });
  if (output.problems.length === 0) return outcome;
  const message = `The result does not match the tool's output_schema:\n${listed(output.problems)}`;
  return { fault: { type: "InvalidResult", message }, logs: outcome.logs };
}

function listed(problems: string[]): string {
  return problems.map((problem) => `- ${problem}`).join("\n");
}

/** A schema can be made to take minutes, so checking runs under the call's time limit. */
async function check(
  schema: JsonObject,
  value: Json,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal },
): Promise<{ problems: string[]; spentMs: number }> {
  let validate = validators.get(schema);
  if (!validate) validators.set(schema, validate = await validatorFor(schema));
  const began = performance.now();
  let deadline: AbortSignal | undefined;
  try {
    const problems = await validate(value, () => {
      deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
      return signal ? AbortSignal.any([signal, deadline]) : deadline;
    });
    return { problems, spentMs: performance.now() - began };
  } catch (error) {
    if (signal?.aborted) throw new Failure(CANCELLED.message);
    if (!deadline?.aborted) throw error;
    throw new Failure(
      `${timedOut(timeoutMs).message} The time went on checking a value against the tool's ` +
        `schema: look for a "pattern" that backtracks.`,
    );
  }
}

interface Nested {
  name: string;
  args: Json | undefined;
  signal: AbortSignal;
  callers: string[];
  onProgress?(progress: Progress): void;
}

async function callOther(core: Core, { entry }: Runnable, nested: Nested): Promise<Reply> {
  const { name, args, signal, onProgress } = nested;
  const callers = [...nested.callers, entry.name];
  const chain = [...callers, name].join(" → ");
  if (!entry.permissions?.tools?.includes(name)) {
    core.log.call("refused", entry.name, "tools");
    const advice = refusalAdvice(core, entry, { permission: "tools", value: name });
    throw new Failure(`"${entry.name}" may not call "${name}".${advice}`);
  }
  if (callers.includes(name)) throw new Failure(`Tools may not call in a cycle: ${chain}.`);
  if (callers.length >= LIMITS.callDepth) {
    throw new Failure(`Tools may call tools only ${LIMITS.callDepth} deep: ${chain}.`);
  }
  const outcome = await core.call(name, args, { signal, callers, onProgress });
  if ("json" in outcome) return { json: outcome.json };
  const { type, message, traceback } = outcome.fault;
  const said = [`"${name}" failed. ${type}: ${message}`, traceback].filter(Boolean).join("\n");
  return { fault: { type: "ToolError", message: said } };
}
