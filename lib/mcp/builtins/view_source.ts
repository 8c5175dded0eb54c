import { defineBuiltin, ONLY_READS } from "./builtin.ts";
import { flag, parameters, text, wholeNumber } from "./parameters.ts";

export const viewSource = defineBuiltin({
  name: "view_source",
  description: "Show a tool's source.",
  annotations: ONLY_READS,
  changesCatalog: false,
  parameters: parameters({
    name: text,
    revision: wholeNumber.optional().describe("Default: the current one"),
    verbose: flag.optional().describe("Add the rest of the entry, and its history"),
  }),
  run({ name, revision, verbose }, kiln) {
    const viewed = kiln.view(name, revision);
    const { source, ...entry } = viewed.entry;
    const data = { name, language: entry.language, source, revision: viewed.revision };
    return { data: verbose ? { ...data, entry, history: kiln.history(name) } : data };
  },
});
