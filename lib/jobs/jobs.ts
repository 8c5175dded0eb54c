import { join } from "node:path";
import type { Progress } from "../../runners/wire.ts";
import type { CallContext } from "../calls/context.ts";
import { atMost } from "../concurrency/at_most.ts";
import { Failure, messageOf } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import { CANCELLED } from "../workers/faults.ts";
import type { Outcome } from "../workers/outcome.ts";
import { newId } from "./ids.ts";
import { KeptTexts } from "./kept_texts.ts";
import { JobRecords, type RecordedState } from "./records.ts";

const RETENTION = { ms: 24 * 3_600_000, bytes: 1024 ** 3, count: 200 };

/** What is known about a job. All of it has been masked and cut to size. */
export type JobStatus =
  & { startedAt: Date; updatedAt: Date; logs: string }
  & (
    | { state: "running"; progress?: Progress }
    /** A job that was `stopped` has the outcome of a cancelled call. */
    | { state: "finished" | "stopped"; outcome: Outcome }
  );

type Ended = Extract<JobStatus, { outcome: Outcome }>;

interface RunningJob {
  startedAt: Date;
  progress?: Progress;
  readLogs(): string;
  abort: AbortController;
  ended: PromiseWithResolvers<void>;
}

const UNKNOWN = "No job has that ID. Jobs and their results end with the server that started them.";
const EXPLANATIONS: Record<RecordedState, string> = {
  running: "That job belongs to another toolkiln server, which is still running it.",
  finished: "That job finished, but its result is gone. A result is kept for a day at most, and " +
    "ends with the server that ran the job.",
  interrupted: "That job ended with the server that ran it, before it finished. What it had done " +
    "by then stays done. Start it again if it is still needed.",
};

/** Calls that outlive the request that started them, and their outcomes. */
export class Jobs {
  readonly #running = new Map<string, RunningJob>();
  /** Each text is a result, which may be large. The rest of the outcome stays in memory. */
  readonly #ended = new KeptTexts<Ended>(RETENTION);
  /** The jobs whose result could not be written to disk. */
  readonly #unwritten = new Map<string, Ended>();
  readonly #records?: JobRecords;
  #closed = false;

  /** Without a `stateFolder`, no later server can tell what became of a job. */
  constructor(stateFolder?: string) {
    if (stateFolder) this.#records = new JobRecords(join(stateFolder, "jobs"));
  }

  /** Starts `work` and returns the job's ID. */
  start(work: (context: CallContext) => Promise<Outcome>): string {
    if (this.#closed) throw new Failure("The server is stopping.", { code: "cancelled" });
    if (this.#running.size >= LIMITS.jobs) {
      throw new Failure(
        `${LIMITS.jobs} jobs are running, which is the limit. Wait for one to end, or stop one.`,
        { code: "over_limit" },
      );
    }
    const id = newId("job");
    const job: RunningJob = {
      startedAt: new Date(),
      readLogs: () => "",
      abort: new AbortController(),
      ended: Promise.withResolvers(),
    };
    this.#running.set(id, job);
    const recordEnd = this.#records?.open(id);
    work({
      background: true,
      signal: job.abort.signal,
      onProgress: (progress) => job.progress = progress,
      onStart: (readLogs) => job.readLogs = readLogs,
    }).catch(outcomeOfError).then((outcome) => {
      recordEnd?.(this.#closed ? "interrupted" : "finished");
      this.#finish(id, job, outcome);
    });
    return id;
  }

  has(id: string): boolean {
    return this.#running.has(id) || this.#unwritten.has(id) || this.#ended.get(id) !== undefined;
  }

  /** Returns nothing for a job that this server does not have. */
  find(id: string): JobStatus | undefined {
    const job = this.#running.get(id);
    if (job) {
      const { startedAt, progress } = job;
      return { state: "running", startedAt, updatedAt: new Date(), progress, logs: job.readLogs() };
    }
    const kept = this.#ended.get(id);
    const ended = kept?.label ?? this.#unwritten.get(id);
    if (!kept || "fault" in kept.label.outcome) return ended;
    return { ...kept.label, outcome: { ...kept.label.outcome, json: kept.text.read() } };
  }

  /** Says what became of a job that this server does not have, if there is a record of it. */
  explainMissing(id: string): string | undefined {
    const state = this.#records?.stateOf(id);
    return state && EXPLANATIONS[state];
  }

  /** Waits up to `ms` for a job to end. A wait that is cancelled leaves the job running. */
  async wait(id: string, { ms, signal }: { ms: number; signal?: AbortSignal }): Promise<JobStatus> {
    const job = this.#running.get(id);
    if (job && !signal?.aborted) {
      const cancelled = new Promise((resolve) => signal?.addEventListener("abort", resolve));
      await atMost(ms, Promise.race([job.ended.promise, cancelled]));
    }
    return this.#require(id);
  }

  /** Ends a job and its processes. One that has already ended stays as it is. */
  async stop(id: string): Promise<Ended> {
    const job = this.#running.get(id);
    job?.abort.abort();
    await job?.ended.promise;
    return this.#require(id) as Ended;
  }

  async close(): Promise<void> {
    this.#closed = true;
    const jobs = [...this.#running.values()];
    for (const { abort } of jobs) abort.abort();
    await Promise.all(jobs.map(({ ended }) => ended.promise));
    this.#ended.close();
  }

  #require(id: string): JobStatus {
    const status = this.find(id);
    if (!status) throw new Failure(this.explainMissing(id) ?? UNKNOWN);
    return status;
  }

  #finish(id: string, job: RunningJob, outcome: Outcome): void {
    const failed = "fault" in outcome;
    const ended: Ended = {
      state: failed && job.abort.signal.aborted ? "stopped" : "finished",
      startedAt: job.startedAt,
      updatedAt: new Date(),
      logs: job.readLogs(),
      outcome,
    };
    try {
      const label = failed ? ended : { ...ended, outcome: { ...outcome, json: "" } };
      this.#ended.keep(id, new TextEncoder().encode(failed ? "" : outcome.json), label);
    } catch {
      // Hours of work must not be lost to a full disk, so the last few results stay in memory.
      this.#unwritten.set(id, ended);
      const [oldest] = this.#unwritten.keys();
      if (this.#unwritten.size > LIMITS.jobs) this.#unwritten.delete(oldest);
    }
    this.#running.delete(id);
    job.ended.resolve();
  }
}

/** A job that could not be run has nobody to throw to, so it ends with a fault. */
function outcomeOfError(error: unknown): Outcome {
  if (error instanceof Failure && error.code === "cancelled") return { fault: CANCELLED, logs: "" };
  const remedies = error instanceof Failure ? error.remedies : undefined;
  return { fault: { type: "NotRun", message: messageOf(error), remedies }, logs: "" };
}
