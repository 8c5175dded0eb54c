import type { Inventory } from "../inventory/inventory.ts";
import { type ToolRecord, withRevocation } from "../inventory/ledger.ts";
import type { Store } from "../inventory/store.ts";
import type { AuditLog } from "../project/audit_log.ts";

/** Ends a tool's approvals, and the trust that approvals gave it. Tells whether it had any. */
export async function revokeTool(
  name: string,
  { inventory, log }: { inventory: Inventory; log: AuditLog },
): Promise<boolean> {
  const { stores } = inventory;
  // A linked worktree would otherwise go on under the approval of its main checkout.
  const shared = stores.read().inherited.has(name) && !stores.read().personal.has(name);
  const revoked = [
    await revokeIn(stores.storeOf(name), name),
    shared && stores.main && await revokeIn(stores.main, name),
  ].includes(true);
  if (!revoked) {
    // This throws for a name that no tool has.
    inventory.status(name);
    return false;
  }
  log.change("revoked", name);
  inventory.reevaluate();
  return true;
}

async function revokeIn(store: Store, name: string): Promise<boolean> {
  for (;;) {
    const { records, entries } = store.read();
    if (!hasApproval(records.get(name))) return false;
    const update = { name, expected: entries.get(name)?.digest, record: withRevocation };
    if (await store.commit([update], () => true)) return true;
  }
}

function hasApproval(record: ToolRecord | undefined): boolean {
  return Boolean(
    record?.approval || record?.approvalsByProject ||
      record?.revisions.some(({ trust }) => trust === "approved"),
  );
}
