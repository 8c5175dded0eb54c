import type { Approvals, Context } from "../authoring/approval/approvals.ts";
import type { Refresher } from "../authoring/refresher.ts";
import type { Executor } from "../calls/executor.ts";
import type { PreparedTool } from "../calls/prepared_tool.ts";
import type { ToolWorkers } from "../calls/tool_workers.ts";
import { notReady } from "../inventory/explain.ts";
import type { Inventory } from "../inventory/inventory.ts";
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
    const last = inventory.snapshot();
    const cached = inventory.status(name, last);
    // Workers that are still current show that no scope has moved. Otherwise all are resolved again.
    const inUse = cached.state === "ready" ? workers.find(cached.entry) : undefined;
    const snapshot = inUse ? last : inventory.freshSnapshot(name);
    const tool = inventory.status(name, snapshot);

    if (tool.state === "pending" && context.ask && !asked) {
      asked = await (await approvals()).ask(name, context);
    } else if (tool.state !== "ready") {
      log.call("refused", name, tool.state);
      throw notReady(tool, inventory, { declined: asked?.answer === "declined" });
    } else if (!tool.checked || (refreshes < 2 && refresher.needsRefresh(tool))) {
      // The first refresh may have begun before this call. A save after the second is the next call's.
      await refresher.refresh(tool, context);
      refreshes++;
    } else {
      const { entry, claims, trust } = tool;
      return {
        entry,
        personal: tool.personal,
        claims,
        config: tool === cached && inUse || workers.adopt(workers.create(entry, claims)),
        code: () => snapshot.code(entry),
        approvedCallees: entry.permissions?.tools && snapshot.approval(entry, trust)?.code?.callees,
        reloadProblem: refresher.reloadProblem(tool),
      };
    }
  }
}
