import type { Fault, Progress, Reply } from "../../runners/wire.ts";
import type { Json } from "../json/exact.ts";
import type { Arguments } from "./arguments.ts";
import { CANCELLED, timedOut } from "./faults.ts";
import { Semaphore } from "../concurrency/semaphore.ts";
import type { Outcome } from "./outcome.ts";
import type { Pool } from "./pool.ts";
import { messageOf } from "../errors/failure.ts";

/** How many other tools one call may have running. The rest wait. */
const FAN_OUT = 8;

export interface Run {
  timeoutMs: number;
  /** The part of the time limit that checking the arguments took. */
  spentMs?: number;
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Calls another tool. The signal fires when the caller's own call ends. */
  callTool(name: string, args: Json | undefined, signal: AbortSignal): Promise<Reply>;
}

/** One call on a clean worker. The clock runs only while the worker has it. */
export async function runOn(pool: Pool, args: Arguments, run: Run): Promise<Outcome> {
  const { signal, timeoutMs } = run;
  const worker = await pool.take(signal);
  const cancel = (): void => worker.stop(CANCELLED);
  if (signal?.aborted) cancel();
  let nested: { gate: Semaphore; ended: AbortController } | undefined;
  const outcome = worker.call(args, {
    onProgress: run.onProgress,
    callTool(name, value) {
      const { gate, ended } = nested ??= {
        gate: new Semaphore(FAN_OUT),
        ended: new AbortController(),
      };
      return gate.run(() => run.callTool(name, value, ended.signal), ended.signal)
        .catch((error) => ({ fault: notCalled(error) }));
    },
  });
  const timer = setTimeout(() => worker.stop(timedOut(timeoutMs)), timeoutMs - (run.spentMs ?? 0));
  signal?.addEventListener("abort", cancel);
  try {
    return await outcome;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    nested?.ended.abort();
    pool.release(worker);
  }
}

function notCalled(error: unknown): Fault {
  return { type: "ToolError", message: messageOf(error) };
}
