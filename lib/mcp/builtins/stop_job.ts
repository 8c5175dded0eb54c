import { extraFields } from "../results/results.ts";
import { defineBuiltin, RUNS_CODE } from "./builtin.ts";
import { parameters, text } from "./parameters.ts";

export const stopJob = defineBuiltin({
  name: "stop_job",
  description: "End a job. Gives its last logs and changes.",
  annotations: { ...RUNS_CODE, openWorldHint: false },
  changesCatalog: false,
  parameters: parameters({ id: text }),
  async run({ id }, kiln) {
    const { state, logs, outcome } = await (await kiln.jobs()).stop(id);
    return { data: { job: id, state, logs, ...extraFields(outcome) } };
  },
});
