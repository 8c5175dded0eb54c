import type { Reply } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import { changedCallees } from "../inventory/binding.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { ownClaims, uncovered } from "../permissions/claims.ts";
import { KINDS } from "../permissions/kinds.ts";
import { LIMITS } from "../product/limits.ts";
import type { AuditLog } from "../project/audit_log.ts";
import { splitToolName } from "../upstreams/registry/server.ts";
import { describeFault, type Outcome } from "../workers/outcome.ts";
import { adviseOnRefusal } from "./advice.ts";
import type { PreparedTool } from "./prepared_tool.ts";

/** Throws unless the last of `callers` declares the tool `name`, and may call it at this depth. */
export function requireDeclaredCallee(
  name: string,
  callers: PreparedTool[],
  { inventory, log }: { inventory: Inventory; log: AuditLog },
): void {
  const { entry } = callers[callers.length - 1];
  const [server] = splitToolName(name) ?? [];
  if (
    !entry.permissions?.tools?.some((scope) => scope === name || scope === `${server}/*` && server)
  ) {
    log.call("refused", entry.name, "tools");
    const { text, remedies } = adviseOnRefusal(
      { refusal: { permission: "tools", value: name } },
      entry,
      inventory,
    );
    const message = [`"${entry.name}" may not call "${name}".`, text].filter(Boolean).join("\n");
    throw new Failure(message, { code: "not_allowed", remedies });
  }
  // Another server's tool cannot call back, so it is in no cycle and goes no deeper.
  if (server) return;
  const names = callers.map(({ entry }) => entry.name);
  const chain = [...names, name].join(" → ");
  if (names.includes(name)) throw new Failure(`Tools may not call in a cycle: ${chain}.`);
  if (names.length >= LIMITS.callDepth) {
    throw new Failure(`Tools may call tools only ${LIMITS.callDepth} deep: ${chain}.`, {
      code: "over_limit",
    });
  }
}

/**
 * A caller was approved together with its callees as they were when its call began. A callee can be
 * edited while that call runs, so this checks that each caller's approval still covers it.
 */
export function requireApprovedCallee(callee: PreparedTool, callers: PreparedTool[]): void {
  const { name } = callee.entry;
  const claims = ownClaims(callee.claims).filter(({ kind }) => KINDS[kind].field)
    .map((claim) => ({ ...claim, via: name }));
  for (const { entry, claims: granted, approvedCallees } of callers) {
    const changed = uncovered(claims, granted).length > 0 ||
      (approvedCallees && changedCallees(approvedCallees, [[name, callee.code()]]).length > 0);
    if (!changed) continue;
    throw new Failure(
      `"${name}" changed while "${entry.name}" was running, and the approval of ` +
        `"${entry.name}" does not cover the change. Call "${entry.name}" again.`,
      { code: "not_allowed" },
    );
  }
}

/** What the calling tool's code gets: the value, or an error that it can catch. */
export function replyToCaller(name: string, outcome: Outcome): Reply {
  if ("json" in outcome) return { json: outcome.json };
  return { fault: { type: "ToolError", message: `"${name}" failed. ${describeFault(outcome)}` } };
}
