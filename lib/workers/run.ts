import type { Progress, Reply } from "../../runners/wire.ts";
import { Semaphore } from "../concurrency/semaphore.ts";
import { messageOf } from "../errors/failure.ts";
import type { Json } from "../json/exact.ts";
import { splitToolName } from "../upstreams/registry/server.ts";
import type { Arguments } from "./arguments.ts";
import { CallLimit } from "./call_limit.ts";
import { CANCELLED, timedOut } from "./faults.ts";
import type { Outcome } from "./outcome.ts";
import type { CallFiles } from "./recorder.ts";
import type { ToolWorker } from "./worker.ts";

/** One call may have this many other tools running. The rest wait. */
const FAN_OUT = 8;
/** A call to another server fails this long before its caller's limit, so that code can catch it. */
const MOST_MARGIN_MS = 500;

export interface RunOptions {
  timeoutMs: number;
  /** The part of the time limit that checking the arguments took. */
  spentMs?: number;
  signal?: AbortSignal;
  /** The call needs none of the server's running slots: it is a job, or its caller holds one. */
  needsNoSlot?: boolean;
  files?: CallFiles;
  /** The output is not yet masked. */
  onStart?(readOutput: () => string[]): void;
  /** The progress is not yet masked. */
  onProgress?(progress: Progress): void;
  /** Calls another tool. The signal fires when the caller's own call ends, or is about to. */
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
  const giveUpAt = performance.now() + timeoutMs - spentMs -
    Math.min(timeoutMs / 10, MOST_MARGIN_MS);
  const outcome = worker.call(args, {
    onProgress,
    onStart,
    callTool: (name, value) => (nested ??= new NestedCalls(options, giveUpAt)).call(name, value),
  }, options.files);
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
  readonly #serverCalls = new AbortController();
  readonly #timer: ReturnType<typeof setTimeout>;

  constructor(options: RunOptions, giveUpAt: number) {
    this.#options = options;
    this.#timer = setTimeout(() => this.#serverCalls.abort(), giveUpAt - performance.now());
  }

  async call(name: string, args: Json | undefined): Promise<Reply> {
    // Each server has slots of its own, so that one that hangs holds up no other call.
    const isServerCall = splitToolName(name) !== undefined;
    const { signal } = isServerCall ? this.#serverCalls : this.#controller;
    const call = (): Promise<Reply> => this.#options.callTool(name, args, signal);
    try {
      return await this.#limit.admit(isServerCall ? call : () => this.#slots.run(call, signal));
    } catch (error) {
      return { fault: { type: "ToolError", message: messageOf(error) } };
    }
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#serverCalls.abort();
    this.#controller.abort();
  }
}
