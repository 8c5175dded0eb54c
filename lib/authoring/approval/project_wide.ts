import { moveClaims } from "../../inventory/approvals.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import type { Claim } from "../../permissions/claims.ts";
import { flagsFor, impliedByFlags } from "../../permissions/standing.ts";
import type { AuditLog } from "../../project/audit_log.ts";

interface Services {
  inventory: Inventory;
  log: AuditLog;
}

/** The log names this in place of a tool. No tool can have such a name. */
const EVERY_TOOL = "*";

/** Approves claims for every tool of the project, as the `--allow-*` flags do for one process. */
export async function allowForProject(
  claims: Claim[],
  { inventory, log }: Services,
): Promise<void> {
  const lasting = claims.map(({ kind, value, standing }) => ({ kind, value, standing }));
  await inventory.stores.projectApproval.add([...lasting, ...impliedByFlags(lasting)]);
  log.change("allowed", EVERY_TOOL, flagsFor(lasting, inventory.settings.project).join(" "));
  inventory.reevaluate();
}

export function listAllowed({ stores, settings: { project } }: Inventory): string[] {
  const { claims } = stores.projectApproval.read();
  return flagsFor(moveClaims(claims, project.mainCheckout ?? project, project), project);
}

/** Tells whether there was anything to revoke. The approvals of single tools stay. */
export async function revokeForProject({ inventory, log }: Services): Promise<boolean> {
  const { projectApproval } = inventory.stores;
  if (projectApproval.read().claims.length === 0) return false;
  await projectApproval.revoke();
  log.change("revoked", EVERY_TOOL);
  inventory.reevaluate();
  return true;
}
