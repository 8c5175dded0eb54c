import { defineBuiltin, RUNS_CODE } from "./builtin.ts";
import { describeChange } from "./change_reply.ts";
import { parameters, text, wholeNumber } from "./parameters.ts";

export const restoreTool = defineBuiltin({
  name: "restore_tool",
  description: "Put a tool back to an earlier revision, or undo its removal.",
  annotations: RUNS_CODE,
  changesCatalog: true,
  parameters: parameters({
    name: text,
    revision: wholeNumber.optional().describe("Default: the one before"),
  }),
  async run({ name, revision }, kiln, context) {
    return { data: describeChange(await kiln.restore(name, revision, context)) };
  },
});
