import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { notReady } from "../inventory/explain.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { readRevision } from "../inventory/revisions.ts";

/** Returns a revision of a tool, by default the current one, if the actor may see it. */
export function viewTool(
  name: string,
  wanted: number | undefined,
  inventory: Inventory,
): { entry: Entry; revision: number } {
  const revision = wanted ?? inventory.status(name).revision;
  const tool = inventory.snapshot().status(name);
  const blocked = tool?.revision === revision && tool.state !== "ready" ? tool : undefined;
  if (blocked && !blocked.entry) throw notReady(blocked, inventory);
  const { entry, trust } = readRevision(name, revision, inventory);
  if (inventory.settings.actor === "user" || (trust !== "none" && entry.source !== undefined)) {
    return { entry, revision };
  }
  if (blocked) throw notReady(blocked, inventory);
  throw new Failure(
    trust === "none"
      ? `Revision ${revision} of "${name}" was not written by toolkiln here, and the user has not ` +
        `approved it, so it is not shown.`
      : `The file ${entry.source_path} has not been read for revision ${revision} of "${name}".`,
    { code: "not_allowed" },
  );
}
