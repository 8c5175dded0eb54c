import { Failure } from "../../errors/failure.ts";
import { isId } from "../../jobs/ids.ts";
import { defineBuiltin, ONLY_READS } from "./builtin.ts";
import { parameters, text, wholeNumber } from "./parameters.ts";

/** Some clients give up on a call after a minute. */
const WAIT_MS = 50_000;

export const getResult = defineBuiltin({
  name: "get_result",
  description: "By id: wait up to 50 s for a job's result, else see its progress and logs; or " +
    "read part of a large result.",
  annotations: ONLY_READS,
  changesCatalog: false,
  parameters: parameters({ id: text, offset: wholeNumber.optional().describe("In characters") }),
  async run({ id, offset }, kiln, { signal, kept }) {
    if (isId("result", id)) return { data: kept.page(id, offset ?? 0) };
    if (!isId("job", id)) {
      throw new Failure(`No job or result has that ID. Send the "job" or "id" of a reply.`);
    }
    const job = await (await kiln.jobs()).wait(id, { ms: WAIT_MS, signal });
    if (job.state === "running") {
      const { state, progress, logs, startedAt } = job;
      return { data: { job: id, state, elapsed_ms: Date.now() - +startedAt, progress, logs } };
    }
    if (!offset || "fault" in job.outcome) return { outcome: job.outcome };
    const resultId = id.replace("job", "result");
    kept.keep(resultId, new TextEncoder().encode(job.outcome.json));
    return { data: kept.page(resultId, offset) };
  },
});
