import type { Progress } from "../../runners/wire.ts";

/** How whoever waits for an operation follows it and cancels it. */
export interface CallContext {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}
