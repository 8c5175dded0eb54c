import type { Inventory } from "../inventory/inventory.ts";
import { withRevocation } from "../inventory/ledger.ts";
import type { AuditLog } from "../project/audit_log.ts";

/** Ends a tool's approval, and the trust that approvals gave it. Tells whether it had any. */
export async function revokeTool(
  name: string,
  { inventory, log }: { inventory: Inventory; log: AuditLog },
): Promise<boolean> {
  for (;;) {
    const snapshot = inventory.snapshot();
    const { approval, revisions } = snapshot.record(name);
    if (!approval && !revisions.some(({ trust }) => trust === "approved")) {
      // This throws for a name that no tool has.
      inventory.status(name);
      return false;
    }
    const expected = snapshot.status(name)?.digest;
    if (await inventory.commit([{ name, expected, record: withRevocation }])) break;
  }
  log.change("revoked", name);
  return true;
}
