import { LANGUAGES } from "../../../runners/mod.ts";
import * as z from "zod";
import type { Json, JsonObject } from "../../json/exact.ts";
import { defineBuiltin, RUNS_CODE } from "./builtin.ts";
import { becomesTask } from "./calling.ts";
import { flag, parameters } from "./parameters.ts";

/** The core checks these as it does an entry's fields, and `add_tool` explains them. */
const field = (schema: object): z.ZodOptional => z.unknown().optional().meta({ ...schema });

export const runCode = defineBuiltin({
  name: "run_code",
  description: "Run code once in the sandbox, saving nothing. Fields and main are as in " +
    "add_tool. With no main it is a script, and its stdout is the result. Prompts only for " +
    "permissions. To keep it: add_tool with from_run.",
  annotations: RUNS_CODE,
  // It changes nothing itself, but a read-only server runs only the tools that it was given.
  changesCatalog: true,
  parameters: parameters({
    source: z.unknown().refine((source) => source !== undefined).meta({ type: "string" }),
    language: field({ type: "string", enum: LANGUAGES }),
    arguments: field({ type: "object" }),
    permissions: field({ type: "object" }),
    dependencies: field({ type: "array", items: { type: "string" } }),
    timeout_ms: field({ type: "number" }),
    background: flag.optional(),
  }),
  async run({ arguments: args, background, ...fields }, kiln, context) {
    const run = await kiln.approveRun(fields as JsonObject, args as Json | undefined, context);
    if (!background && !becomesTask(run.timeoutMs, context)) {
      return { outcome: await run.execute(context) };
    }
    context.signal?.throwIfAborted();
    const job = (await kiln.jobs()).start(run.execute);
    return background ? { data: { job, run: run.id } } : { task: job };
  },
});
