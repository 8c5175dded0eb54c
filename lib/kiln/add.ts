import { draftNewTool } from "../authoring/input/drafts.ts";
import { Failure } from "../errors/failure.ts";
import type { JsonObject } from "../json/exact.ts";
import type { Plan } from "./change.ts";

export function planAdd(input: JsonObject, reservedNames: string[]): Plan {
  const draft = draftNewTool(input);
  const { name } = draft.entry;
  if (reservedNames.includes(name.toLowerCase())) {
    throw new Failure(
      `"${name}" is a built-in's name, which is reserved in any letter case. Choose another.`,
    );
  }
  return {
    name,
    action: "added",
    draft(previous) {
      if (!previous) return draft;
      throw new Failure(`A tool named "${name}" already exists.`, {
        code: "conflict",
        remedies: [{ action: "edit_instead", tool: name }],
      });
    },
  };
}
