import { moveClaims } from "../../inventory/approvals.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { type Claim, EVERYTHING } from "../../permissions/claims.ts";
import { tools } from "../../permissions/kinds/tools.ts";
import { flagsFor, impliedByFlags } from "../../permissions/standing.ts";
import { describeClaims } from "../../permissions/wording.ts";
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
  // A file that is copied into one tool is read once, so that claim does not last.
  const lasting = claims.filter(({ kind }) => kind !== "source")
    .map(({ kind, value, standing }) => ({ kind, value, standing }));
  // A lasting approval must not pass to whichever server is given a name later.
  for (const { kind, value } of lasting) if (kind === "tools") tools.check(value, value);
  await inventory.stores.projectGrants.add([...lasting, ...impliedByFlags(lasting)]);
  log.change("allowed", EVERY_TOOL, flagsFor(lasting, inventory.settings.project).join(" "));
  inventory.reevaluate();
}

/** Lists the grants as flags. No flag can name a single package, so those are put in words. */
export function listAllowed({ stores, settings: { project } }: Inventory): string[] {
  const { claims } = stores.projectGrants.read();
  const { packages = [], flags = [] } = Object.groupBy(
    moveClaims(claims, project.mainCheckout ?? project, project),
    ({ kind, value }) => kind === "install" && value !== EVERYTHING ? "packages" : "flags",
  );
  return [...flagsFor(flags, project), ...describeClaims(packages, project)];
}

/** Tells whether there was anything to revoke. The approvals of single tools stay. */
export async function revokeForProject({ inventory, log }: Services): Promise<boolean> {
  const { projectGrants } = inventory.stores;
  if (projectGrants.read().claims.length === 0) return false;
  await projectGrants.revoke();
  log.change("revoked", EVERY_TOOL);
  inventory.reevaluate();
  return true;
}
