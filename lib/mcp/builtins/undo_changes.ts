import { shortenLists } from "../../changes/summary.ts";
import { defineBuiltin, RUNS_CODE } from "./builtin.ts";
import { parameters, text } from "./parameters.ts";

export const undoChanges = defineBuiltin({
  name: "undo_changes",
  description:
    'Revert the files that one call changed, by the id in its "changes". Commits too. Keeps later edits.',
  annotations: { ...RUNS_CODE, openWorldHint: false },
  changesCatalog: true,
  parameters: parameters({ id: text }),
  run: async ({ id }, kiln) => ({ data: shortenLists(await kiln.undo(id)) }),
});
