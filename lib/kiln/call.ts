import type { Approvals, Context } from "../authoring/approval/approvals.ts";
import type { Refresher } from "../authoring/refresher.ts";
import type { Executor } from "../calls/executor.ts";
import type { PreparedTool } from "../calls/prepared_tool.ts";
import type { ToolConfig } from "../calls/tool_config.ts";
import type { ToolWorkers } from "../calls/tool_workers.ts";
import { notReady } from "../inventory/explain.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Snapshot } from "../inventory/snapshot.ts";
import type { ToolStatus } from "../inventory/status.ts";
import type { Json } from "../json/exact.ts";
import type { AuditLog } from "../project/audit_log.ts";
import type { Outcome } from "../workers/outcome.ts";

interface PrepareServices {
  inventory: Inventory;
  refresher: Refresher;
  workers: ToolWorkers;
  log: AuditLog;
  approvals(): Promise<Approvals>;
}

/** Calls a stored tool for a front. */
export async function callTool(
  name: string,
  { args, context }: { args: Json | undefined; context: Context },
  services: PrepareServices & { executor: Executor },
): Promise<Outcome> {
  const tool = await prepareTool(name, context, services);
  return await services.executor.execute(tool, args, context);
}

/** Makes a stored tool ready to run as it is on disk now. A pending one is put to the user once. */
export async function prepareTool(
  name: string,
  context: Context,
  { inventory, refresher, workers, log, approvals }: PrepareServices,
): Promise<PreparedTool> {
  let asked: { answer: string } | undefined;
  let refreshes = 0;
  for (;;) {
    const { snapshot, tool, config } = lookUp(name, { inventory, workers });
    if (tool.state === "pending" && context.ask && !asked) {
      asked = await (await approvals()).ask(name, context);
    } else if (tool.state !== "ready") {
      log.call("refused", name, tool.state);
      throw notReady(tool, inventory, { declined: asked?.answer === "declined" });
    } else if (!tool.checked || (refreshes < 2 && refresher.needsRefresh(tool))) {
      // The first refresh may have begun before this call, so a second one may be needed. A file
      // that is saved yet again is left for the next call, or a busy editor could hold this one up.
      await refresher.refresh(tool, context);
      refreshes++;
    } else {
      const { entry, claims, trust } = tool;
      return {
        entry,
        personal: tool.personal,
        claims,
        config: config ?? workers.adopt(workers.create(entry, claims)),
        code: () => snapshot.code(entry),
        approvedCallees: entry.permissions?.tools && snapshot.approval(entry, trust)?.code?.callees,
        reloadProblem: refresher.reloadProblem(tool),
      };
    }
  }
}

/**
 * Finds a tool's status, and the config of its workers if they can still be used. Such workers show
 * that no scope has moved. Without them, the scopes are resolved on disk again.
 */
function lookUp(
  name: string,
  { inventory, workers }: Pick<PrepareServices, "inventory" | "workers">,
): { snapshot: Snapshot; tool: ToolStatus; config?: ToolConfig } {
  const snapshot = inventory.snapshot();
  const tool = inventory.status(name, snapshot);
  const config = tool.state === "ready" ? workers.find(tool.entry) : undefined;
  if (config) return { snapshot, tool, config };
  const fresh = inventory.freshSnapshot(name);
  return { snapshot: fresh, tool: inventory.status(name, fresh) };
}
