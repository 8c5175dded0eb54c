import type { Inventory } from "../inventory/inventory.ts";
import { withoutApprovals, withRevision } from "../inventory/ledger.ts";
import type { ToolStatus } from "../inventory/status.ts";
import type { AuditLog } from "../project/audit_log.ts";
import { removeToolCache } from "../workers/tool_cache.ts";

interface RemoveServices {
  inventory: Inventory;
  log: AuditLog;
}

export async function removeTool(name: string, services: RemoveServices): Promise<void> {
  services.inventory.requireWritable();
  let removed = false;
  while (!removed) removed = await removeIfUnchanged(services.inventory.status(name), services);
}

/** Removes a tool and its approval, unless its entry has changed. Tells whether it did. */
export async function removeIfUnchanged(
  { name, digest }: ToolStatus,
  { inventory, log }: RemoveServices,
): Promise<boolean> {
  const after = await inventory.commit([{
    name,
    expected: digest,
    entry: null,
    record: (before) => withRevision(withoutApprovals(before), { action: "removed" }),
  }]);
  if (!after) return false;
  log.change("removed", name);
  await removeToolCache(inventory.settings.project, name);
  return true;
}
