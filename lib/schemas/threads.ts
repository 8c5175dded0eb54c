import { Failure } from "../errors/failure.ts";
import type { Json } from "../json/exact.ts";
import { LIMITS } from "../product/limits.ts";
import { subprogramUrl } from "../product/installation.ts";

export interface Question {
  /** As JSON text. */
  schema: string;
  value: Json;
}

export type Answer = "ready" | { problems: string[] } | { failure: string };

interface Job {
  question: Question;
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
const PATIENCE_MS = 50;
const IDLE_MS = 10_000;

const threads = new Set<Thread>();
const waiting = new Set<Job>();
let impatience: ReturnType<typeof setTimeout> | undefined;

/** Checks a value off the server's thread. `signal` ends the check, and rejects with its reason. */
export async function checkInThread(question: Question, signal: AbortSignal): Promise<string[]> {
  signal.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<string[]>();
  const job = { question, resolve, reject };
  const abandon = (): void => {
    waiting.delete(job);
    for (const thread of threads) if (thread.job === job) end(thread, signal.reason);
    reject(signal.reason);
    dispatch();
  };
  signal.addEventListener("abort", abandon);
  try {
    waiting.add(job);
    dispatch();
    return await promise;
  } finally {
    signal.removeEventListener("abort", abandon);
  }
}

/** An idle thread would keep the process alive for some seconds more. Checks under way go on. */
export function endThreads(): void {
  for (const thread of threads) if (!thread.job && waiting.size === 0) end(thread);
}

function dispatch(): void {
  for (const thread of threads) {
    const [job] = waiting;
    if (!job || thread.job || !thread.ready) continue;
    waiting.delete(job);
    try {
      thread.worker.postMessage(job.question);
      thread.job = job;
      clearTimeout(thread.idleTimer);
    } catch {
      job.resolve(["the value is too deep to check"]);
    }
  }
  if (waiting.size === 0) restartPatience();
  else if (threads.size === 0) start();
  else {
    impatience ??= setTimeout(() => {
      restartPatience();
      if (threads.size < LIMITS.runningCalls && [...threads].every(({ job }) => job)) start();
      dispatch();
    }, PATIENCE_MS);
  }
}

function restartPatience(): void {
  clearTimeout(impatience);
  impatience = undefined;
}

function start(): void {
  const worker = new Worker(subprogramUrl("schema-validator"), { type: "module" });
  const thread: Thread = { worker, ready: false };
  threads.add(thread);
  worker.onmessage = ({ data }: MessageEvent<Answer>) => {
    if (data === "ready") thread.ready = true;
    else if ("failure" in data) thread.job?.reject(new Failure(data.failure));
    else thread.job?.resolve(data.problems);
    thread.job = undefined;
    thread.idleTimer = setTimeout(() => end(thread), IDLE_MS);
    restartPatience();
    dispatch();
  };
  worker.onerror = (event) => {
    event.preventDefault();
    const failure = new Failure(`The schema could not be applied: ${event.message}. Try again.`);
    // A thread that cannot start must not be started for ever for the same job.
    if (!thread.ready) {
      for (const job of waiting) job.reject(failure);
      waiting.clear();
    }
    end(thread, failure);
    dispatch();
  };
}

function end(thread: Thread, reason?: unknown): void {
  threads.delete(thread);
  clearTimeout(thread.idleTimer);
  thread.worker.onmessage = null;
  thread.worker.terminate();
  thread.job?.reject(reason);
}
