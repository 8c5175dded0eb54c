import { draftEdit } from "../authoring/input/drafts.ts";
import { Failure } from "../errors/failure.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { JsonObject } from "../json/exact.ts";
import type { Plan } from "./change.ts";

export function planEdit(input: JsonObject, inventory: Inventory): Plan {
  const { name } = input;
  if (typeof name !== "string") throw new Failure(`Send the "name" of the tool to edit.`);
  return {
    name,
    action: "edited",
    draft: (previous) => draftEdit(input, previous ?? inventory.status(name)),
  };
}
