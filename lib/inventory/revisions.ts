import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import type { Inventory } from "./inventory.ts";
import { type Action, finalRevisions, findRevision } from "./ledger.ts";
import type { ToolStatus } from "./status.ts";

export interface Revision {
  revision: number;
  /** The time, in ISO 8601. */
  at: string;
  action: Action;
}

/** A tool's revisions, oldest first. A removed tool still has them. */
export function listRevisions(name: string, inventory: Inventory): Revision[] {
  const snapshot = inventory.snapshot();
  const record = snapshot.record(name);
  const tool = record.revisions.length > 0 ? snapshot.status(name) : inventory.status(name);
  const revisions = finalRevisions(record);
  if (tool && !findRevision(record, tool.digest)) {
    const at = Deno.statSync(inventory.catalogOf(tool)).mtime?.getTime() ?? 0;
    revisions.push({ revision: tool.revision, action: "external", at });
  }
  return revisions.map(({ revision, action, at }) => (
    { revision, action, at: new Date(at).toISOString() }
  ));
}

/** The entry that a tool had at one revision, and how far that entry is trusted. */
export function readRevision(
  name: string,
  revision: number,
  inventory: Inventory,
): { entry: Entry; trust: ToolStatus["trust"] } {
  const snapshot = inventory.snapshot();
  const tool = snapshot.status(name);
  if (tool?.entry && tool.revision === revision) return { entry: tool.entry, trust: tool.trust };
  const record = snapshot.record(name);
  const found = record.revisions.findLast((item) => item.revision === revision);
  if (found?.digest) {
    const { digest } = found;
    return { entry: inventory.entryAt(name, digest), trust: snapshot.trust({ name, digest }) };
  }
  const last = listRevisions(name, inventory).length;
  throw new Failure(
    found
      ? `Revision ${revision} of "${name}" is its removal. Choose an earlier one.`
      : `"${name}" has no revision ${revision}. Its revisions are 1 to ${last}.`,
  );
}
