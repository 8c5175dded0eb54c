import type { Json } from "../../json/exact.ts";
import type { Kiln } from "../../kiln/kiln.ts";
import type { BuiltinContext, Reply } from "./builtin.ts";

/** A call that may take this long is a task, for a client that has them. */
const LONG_MS = 60_000;

export function becomesTask(timeoutMs: number | undefined, context: BuiltinContext): boolean {
  return context.takesTasks && timeoutMs !== undefined && timeoutMs >= LONG_MS;
}

/** Calls a stored tool: as a job if that was asked for, as a task if it is long, or else at once. */
export async function callStoredTool(
  { name, args, background }: { name: string; args: Json | undefined; background?: boolean },
  kiln: Kiln,
  context: BuiltinContext,
): Promise<Reply> {
  if (background) return { data: { job: await kiln.startJob(name, args, context) } };
  const entry = context.takesTasks ? kiln.tool(name).entry : undefined;
  // A job would not have the state that a kept-alive tool has built up.
  if (!entry?.keep_alive && becomesTask(entry?.timeout_ms, context)) {
    return { task: await kiln.startJob(name, args, context) };
  }
  return { outcome: await kiln.call(name, args, context) };
}
