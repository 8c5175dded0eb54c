import type { Progress, Reply } from "../../runners/wire.ts";
import { Semaphore } from "../concurrency/semaphore.ts";
import { messageOf } from "../errors/failure.ts";
import type { Json } from "../json/exact.ts";
import type { Arguments } from "./arguments.ts";
import { CallLimit } from "./call_limit.ts";
import { CANCELLED, timedOut } from "./faults.ts";
import type { Outcome } from "./outcome.ts";
import type { ToolWorker } from "./worker.ts";

/** One call may have this many other tools running. The rest wait. */
const FAN_OUT = 8;

export interface RunOptions {
  timeoutMs: number;
  /** The part of the time limit that checking the arguments took. */
  spentMs?: number;
  signal?: AbortSignal;
  /** The call needs none of the server's running slots: it is a job, or its caller holds one. */
  needsNoSlot?: boolean;
  /** The output is not yet masked. */
  onStart?(readOutput: () => string[]): void;
  /** The progress is not yet masked. */
  onProgress?(progress: Progress): void;
  /** Calls another tool. The signal fires when the caller's own call ends. */
  callTool(name: string, args: Json | undefined, signal: AbortSignal): Promise<Reply>;
}

/** Runs one call on a worker, and ends the worker if the call times out or is cancelled. */
export async function runOnWorker(
  worker: ToolWorker,
  args: Arguments,
  options: RunOptions,
): Promise<Outcome> {
  const { signal, timeoutMs, spentMs = 0, onProgress, onStart } = options;
  const cancel = (): void => worker.stop(CANCELLED);
  if (signal?.aborted) cancel();
  let nested: NestedCalls | undefined;
  const outcome = worker.call(args, {
    onProgress,
    onStart,
    callTool: (name, value) => (nested ??= new NestedCalls(options)).call(name, value),
  });
  const timer = setTimeout(() => worker.stop(timedOut(timeoutMs)), timeoutMs - spentMs);
  signal?.addEventListener("abort", cancel);
  try {
    return await outcome;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    nested?.cancel();
  }
}

/** The calls that one running tool makes to other tools. */
class NestedCalls {
  readonly #options: RunOptions;
  readonly #limit = new CallLimit(FAN_OUT);
  readonly #slots = new Semaphore(FAN_OUT);
  readonly #controller = new AbortController();

  constructor(options: RunOptions) {
    this.#options = options;
  }

  async call(name: string, args: Json | undefined): Promise<Reply> {
    const { signal } = this.#controller;
    const call = (): Promise<Reply> => this.#options.callTool(name, args, signal);
    try {
      return await this.#limit.admit(() => this.#slots.run(call, signal));
    } catch (error) {
      return { fault: { type: "ToolError", message: messageOf(error) } };
    }
  }

  cancel(): void {
    this.#controller.abort();
  }
}
