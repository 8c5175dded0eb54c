import { entryDigest } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import { type Approval, type Mark, markOf, nextRevision, trustOf } from "../permissions/ledger.ts";
import { canonicalJson } from "../json/digest.ts";
import type { Core } from "./core.ts";
import type { Held } from "./snapshot.ts";

/**
 * Records that a stored entry has been checked and filled in, and the approval that allowed it.
 * What every machine would work out alike stays out of the catalog, so that Git shows no change.
 */
export async function storeCompleted(
  core: Core,
  held: Held,
  { entry, approval }: { entry: Entry; approval?: Approval },
): Promise<boolean> {
  const { inventory, options } = core;
  const stored = inventory.now().stored.get(held.name)?.entry;
  const differs = (field: keyof Entry): boolean =>
    canonicalJson(entry[field]) !== canonicalJson(stored?.[field]);
  const worthSaving = (["source", "files", "pinned"] as const).some(differs) ||
    (stored?.input_schema !== undefined && differs("input_schema"));
  const vouched = held.known || approval !== undefined;
  const write = worthSaving && vouched && !options.readOnly;
  const digest = write ? entryDigest(entry) : held.digest;
  const checked = digest === entryDigest(entry);
  const recorded = write || approval !== undefined;
  if (recorded) {
    const done = await inventory.commit([{
      name: held.name,
      expected: held.digest,
      entry: write ? entry : undefined,
      account(before) {
        const old = markOf(before, held.digest)!;
        const trust = trustOf(before, held.digest) ?? "approved";
        // Reading a changed file makes a new revision. Anything else completes the one there is.
        const reloaded = write && stored?.source !== undefined &&
          (differs("source") || differs("files"));
        const mark: Mark = reloaded
          ? { revision: nextRevision(before), action: "reloaded", at: Date.now() }
          : { ...old, unread: undefined };
        const marks = [...before.marks, { ...mark, digest, trust, checked }];
        return { ...before, marks, approval: approval ?? before.approval };
      },
    }]);
    if (!done) return false;
  }
  if (!checked || !recorded) inventory.complete(held.digest, entry);
  return true;
}
