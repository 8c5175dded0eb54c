import type { Progress } from "../../runners/wire.ts";

/** How whoever waits for an operation follows it and cancels it. */
export interface CallContext {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** The call is a job. Jobs have a limit of their own, and take no place from other calls. */
  background?: boolean;
  /** This is called as the tool's code starts, with a function that gives its latest output. */
  onStart?(readLogs: () => string): void;
}
