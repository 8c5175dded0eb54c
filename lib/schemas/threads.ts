import { Failure } from "../errors/failure.ts";
import type { Json } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import { subprogramUrl } from "../product/installation.ts";

export interface CheckRequest {
  /** The schema is JSON text, which is also its key in the cache. */
  schema: string;
  value: Json;
}

export type ThreadMessage = "ready" | { problems: string[] } | { failure: string };

interface Job {
  request: CheckRequest;
  resolve(problems: string[]): void;
  reject(reason: unknown): void;
}

interface Thread {
  worker: Worker;
  ready: boolean;
  job?: Job;
  idleTimer?: ReturnType<typeof setTimeout>;
}

/** Most checks are over at once and share one thread. Another starts when none ends this soon. */
const GROW_AFTER_MS = 50;
const IDLE_MS = 10_000;

const threads = new Set<Thread>();
const waiting = new Set<Job>();
let growTimer: ReturnType<typeof setTimeout> | undefined;

/** Checks a value off the server's thread. `signal` ends the check, and rejects with its reason. */
export async function checkInThread(request: CheckRequest, signal: AbortSignal): Promise<string[]> {
  signal.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<string[]>();
  const job = { request, resolve, reject };
  const cancel = (): void => {
    waiting.delete(job);
    for (const thread of threads) if (thread.job === job) endThread(thread, signal.reason);
    reject(signal.reason);
    dispatch();
  };
  signal.addEventListener("abort", cancel);
  try {
    waiting.add(job);
    dispatch();
    return await promise;
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

/** Ends the idle threads, which would keep the process alive for some seconds more. */
export function endThreads(): void {
  for (const thread of threads) if (!thread.job && waiting.size === 0) endThread(thread);
}

function dispatch(): void {
  for (const thread of threads) {
    const [job] = waiting;
    if (!job || thread.job || !thread.ready) continue;
    waiting.delete(job);
    try {
      thread.worker.postMessage(job.request);
      thread.job = job;
      clearTimeout(thread.idleTimer);
    } catch {
      job.resolve(["the value is too deep to check"]);
    }
  }
  if (waiting.size === 0) clearGrowTimer();
  else if (threads.size === 0) startThread();
  else {
    growTimer ??= setTimeout(() => {
      clearGrowTimer();
      if (threads.size < LIMITS.runningCalls && [...threads].every(({ job }) => job)) startThread();
      dispatch();
    }, GROW_AFTER_MS);
  }
}

function clearGrowTimer(): void {
  clearTimeout(growTimer);
  growTimer = undefined;
}

function startThread(): void {
  const worker = new Worker(subprogramUrl("schema-validator"), { type: "module" });
  const thread: Thread = { worker, ready: false };
  threads.add(thread);
  worker.onmessage = ({ data }: MessageEvent<ThreadMessage>) => {
    if (data === "ready") thread.ready = true;
    else if ("failure" in data) thread.job?.reject(new Failure(data.failure));
    else thread.job?.resolve(data.problems);
    thread.job = undefined;
    thread.idleTimer = setTimeout(() => endThread(thread), IDLE_MS);
    clearGrowTimer();
    dispatch();
  };
  worker.onerror = (event) => {
    event.preventDefault();
    const failure = new Failure(`The schema could not be applied: ${event.message}. Try again.`, {
      code: "unavailable",
    });
    // If no thread can start, the waiting jobs must fail, or each would start threads for ever.
    if (!thread.ready) {
      for (const job of waiting) job.reject(failure);
      waiting.clear();
    }
    endThread(thread, failure);
    dispatch();
  };
}

function endThread(thread: Thread, reason?: unknown): void {
  threads.delete(thread);
  clearTimeout(thread.idleTimer);
  thread.worker.onmessage = null;
  thread.worker.terminate();
  thread.job?.reject(reason);
}
