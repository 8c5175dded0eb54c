import type { Context } from "../authoring/approval/approvals.ts";
import type { Executor } from "../calls/executor.ts";
import type { PreparedTool } from "../calls/prepared_tool.ts";
import type { ToolWorkers } from "../calls/tool_workers.ts";
import { validateArguments } from "../calls/validation.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { Json } from "../json/exact.ts";

interface Services {
  jobs: Jobs;
  workers: ToolWorkers;
  executor: Executor;
  timeoutMs: number;
}

/** Starts a call as a job, and returns the job's ID. Wrong arguments fail now, and start no job. */
export async function startJob(
  tool: PreparedTool,
  { args, context: { signal } }: { args: Json | undefined; context: Context },
  { jobs, workers, executor, timeoutMs }: Services,
): Promise<string> {
  const { entry, claims } = tool;
  await validateArguments(entry, args, { timeoutMs: entry.timeout_ms ?? timeoutMs, signal });
  signal?.throwIfAborted();
  return jobs.start(async (context) => {
    if (!entry.keep_alive) return await executor.execute(tool, args, context);
    // The tool's one worker must stay free for its quick calls, so the job gets another.
    const config = workers.create(entry, claims);
    try {
      return await executor.execute({ ...tool, config }, args, context);
    } finally {
      workers.pools.retire(config);
    }
  });
}
