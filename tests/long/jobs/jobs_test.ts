import { YES } from "../../support/kiln.ts";
import { lacks } from "../../support/runtimes.ts";
import { JOBS } from "./jobs.ts";
import { runJob } from "./run_job.ts";

for (const job of JOBS) {
  const ignore = Deno.build.os !== "linux" || (job.needs ?? []).some(lacks);
  Deno.test(`job: ${job.name}`, { ignore }, () => runJob(job, YES));
}
