import { differInSource } from "../catalog/compare.ts";
import { Failure } from "../errors/failure.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { finalRevisions } from "../inventory/ledger.ts";
import { readRevision } from "../inventory/revisions.ts";
import type { ToolStatus } from "../inventory/status.ts";
import type { Plan } from "./change.ts";

/** Without a `revision`, the tool goes back to the one before its current one. */
export function planRestore(
  name: string,
  revision: number | undefined,
  inventory: Inventory,
): Plan {
  return {
    name,
    action: "restored",
    personal: inventory.snapshot().contents.personal.has(name),
    draft(current) {
      const wanted = revision ?? findEarlierRevision(name, current, inventory);
      const { entry, trust } = readRevision(name, wanted, inventory);
      // The watched file would at once replace the code that was asked for.
      const stopsWatching = entry.watch && current && differInSource(entry, current.entry ?? {});
      return { entry: stopsWatching ? { ...entry, watch: undefined } : entry, trust };
    },
  };
}

function findEarlierRevision(
  name: string,
  current: ToolStatus | undefined,
  inventory: Inventory,
): number {
  const earlier = finalRevisions(inventory.snapshot().record(name))
    .findLast(({ digest, revision }) => digest && revision < (current?.revision ?? Infinity));
  if (earlier) return earlier.revision;
  throw new Failure(`"${inventory.status(name).name}" has no earlier revision to restore.`);
}
