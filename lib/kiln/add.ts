import { draftNewTool } from "../authoring/input/drafts.ts";
import { Failure } from "../errors/failure.ts";
import type { JsonObject } from "../json/exact.ts";
import type { Plan } from "./change.ts";

export function planAdd({ personal = false, ...input }: JsonObject, reservedNames: string[]): Plan {
  // Some clients send every value as its JSON text.
  if (![true, false, null, "true", "false"].some((allowed) => personal === allowed)) {
    throw new Failure(`"personal" must be true or false.`);
  }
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
    personal: String(personal) === "true",
    draft(previous) {
      if (!previous) return draft;
      throw new Failure(`A tool named "${name}" already exists.`, {
        code: "conflict",
        remedies: [{ action: "edit_instead", tool: name }],
      });
    },
  };
}
