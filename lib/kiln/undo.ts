import type { ToolWorkers } from "../calls/tool_workers.ts";
import type { JournalStore } from "../changes/store.ts";
import type { UndoReport } from "../changes/summary.ts";
import { Failure } from "../errors/failure.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { type Claim, uncovered } from "../permissions/claims.ts";
import type { AuditLog } from "../project/audit_log.ts";

/** Reverts one call's changes. An agent may revert only what it could write by calling a tool. */
export async function undoChanges(
  id: string | undefined,
  { inventory, journals, workers, log }: {
    inventory: Inventory;
    journals: JournalStore;
    workers: ToolWorkers;
    log: AuditLog;
  },
): Promise<UndoReport> {
  const journal = await journals.open();
  const snapshot = inventory.snapshot();
  const report = await journals.undo(id, {
    protection: () => snapshot.protectedPaths.protection,
    // A kept-alive tool would go on writing to the files that it has open, which undo replaces.
    beforeUndo({ tool }) {
      if (snapshot.status(tool)?.entry?.keep_alive) workers.retire(tool);
    },
    authorize({ tool, write }, id) {
      if (inventory.settings.actor === "user") return;
      const status = snapshot.status(tool);
      // Code that ran once, or a tool that has been removed, had its approval in this very server.
      if (!status && journal.ownIds.has(id)) return;
      const granted = status?.entry
        ? snapshot.granted(status.entry, status.trust)
        : snapshot.standing;
      const [missing] = uncovered(write.map((value): Claim => ({ kind: "write", value })), granted);
      if (!missing) return;
      throw new Failure(
        `"${tool}" is not approved to write ${missing.value} now, so only the user can undo ` +
          `its changes, with \`toolkiln undo ${id}\`.`,
        { code: "not_allowed" },
      );
    },
  });
  log.change("undid changes", report.tool, report.id);
  return report;
}
