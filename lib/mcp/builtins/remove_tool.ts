import { defineBuiltin, RUNS_CODE } from "./builtin.ts";
import { parameters, text } from "./parameters.ts";

export const removeTool = defineBuiltin({
  name: "remove_tool",
  description: "Remove a tool and its approval. restore_tool brings the tool back.",
  annotations: { ...RUNS_CODE, idempotentHint: true, openWorldHint: false },
  changesCatalog: true,
  parameters: parameters({ name: text }),
  async run({ name }, kiln) {
    await kiln.remove(name);
    return { data: { name, status: "removed" } };
  },
});
