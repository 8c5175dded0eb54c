import { advertisedFields } from "../../catalog/entry.ts";
import { defineBuiltin, RUNS_CODE } from "./builtin.ts";
import { describeChange } from "./change_reply.ts";
import { entryParameters } from "./parameters.ts";

const DESCRIPTION =
  `Change a tool. Send only what changes: edits for part of the source, or any field \
of add_tool to replace it whole (so list all permissions that it should have; null clears a \
field). The change is checked and the examples run first; if that fails, the tool stays as it was.`;

/** `add_tool` explains these fields, so their descriptions are not sent a second time. */
const BARE_FIELDS = JSON.parse(
  JSON.stringify(
    advertisedFields(),
    (key, value) => key === "description" && typeof value === "string" ? undefined : value,
  ),
);

export const editTool = defineBuiltin({
  name: "edit_tool",
  description: DESCRIPTION,
  annotations: RUNS_CODE,
  changesCatalog: true,
  parameters: entryParameters({
    ...BARE_FIELDS,
    edits: {
      type: "array",
      items: {
        type: "object",
        properties: { old: { type: "string" }, new: { type: "string" } },
        required: ["old", "new"],
      },
      description: "Replacements in the source. Each old must occur exactly once",
    },
    expected_revision: { type: "integer", description: "Refuse if it is at another revision" },
  }, ["name"]),
  run: async (edit, kiln, context) => ({ data: describeChange(await kiln.edit(edit, context)) }),
});
