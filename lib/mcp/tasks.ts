import type { CallToolResult, ServerContext } from "@modelcontextprotocol/server";
import {
  declaresTasksExtension,
  type DetailedTask,
  TasksExtension,
  type TaskStore,
} from "@modelcontextprotocol/server/ext/tasks";
import type { JobStatus } from "../jobs/jobs.ts";
import type { Kiln } from "../kiln/kiln.ts";
import type { Outcome } from "../workers/outcome.ts";

const POLL_MS = 1_000;
const INTERNAL_ERROR = -32603;

/** Writes the reply that a call would have had. */
export type Report = (outcome: Outcome) => CallToolResult;

/** Shows jobs as MCP tasks. A task has its job's ID and no state of its own. */
export class Tasks implements TaskStore {
  readonly extension: TasksExtension = new TasksExtension(this, { defaultTtlMs: null });
  readonly #jobs: Kiln["jobs"];
  readonly #reports = new Map<string, Report>();

  constructor(jobs: Kiln["jobs"]) {
    this.#jobs = jobs;
  }

  isDeclaredBy(request: ServerContext): boolean {
    return declaresTasksExtension(request);
  }

  /** Answers `request` with a task for a job. */
  async answer(request: ServerContext, job: string, report: Report): Promise<CallToolResult> {
    const jobs = await this.#jobs();
    for (const id of this.#reports.keys()) if (!jobs.has(id)) this.#reports.delete(id);
    this.#reports.set(job, report);
    return await this.extension.create(request, { context: { job } });
  }

  create({ context }: Parameters<TaskStore["create"]>[0]): ReturnType<TaskStore["create"]> {
    const now = new Date();
    const task = describe(String(context?.job), { startedAt: now, updatedAt: now });
    return Promise.resolve({ ...task, status: "working" });
  }

  async get(id: string): Promise<DetailedTask | undefined> {
    const jobs = await this.#jobs();
    const job = jobs.find(id);
    if (!job) {
      const message = jobs.explainMissing(id);
      if (!message) return undefined;
      const task = describe(id, { startedAt: new Date(), updatedAt: new Date() });
      return { ...task, status: "failed", error: { code: INTERNAL_ERROR, message } };
    }
    const report = this.#reports.get(id);
    if (!report) return undefined;
    const task = describe(id, job);
    if (job.state === "stopped") return { ...task, status: "cancelled" };
    if (job.state === "running") {
      const { done, total, message } = job.progress ?? {};
      const count = [done, total].filter((number) => number !== undefined).join("/");
      const statusMessage = [count, message].filter(Boolean).join(" ") || undefined;
      return { ...task, status: "working", statusMessage };
    }
    return { ...task, status: "completed", result: report(job.outcome) };
  }

  /** The user is asked before a job starts, so no task waits for input. */
  update(id: string): Promise<boolean> {
    return Promise.resolve(this.#reports.has(id));
  }

  async cancel(id: string): Promise<boolean> {
    const jobs = await this.#jobs();
    if (!this.#reports.has(id) || !jobs.has(id)) return false;
    await jobs.stop(id);
    return true;
  }
}

function describe(
  taskId: string,
  { startedAt, updatedAt }: Pick<JobStatus, "startedAt" | "updatedAt">,
): Pick<DetailedTask, "taskId" | "createdAt" | "lastUpdatedAt" | "ttlMs" | "pollIntervalMs"> {
  const [createdAt, lastUpdatedAt] = [startedAt.toISOString(), updatedAt.toISOString()];
  return { taskId, createdAt, lastUpdatedAt, ttlMs: null, pollIntervalMs: POLL_MS };
}
