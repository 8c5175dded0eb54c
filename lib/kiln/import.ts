import { resolve } from "node:path";
import { findOlderStores } from "../authoring/import/find_stores.ts";
import { readOlderStore } from "../authoring/import/read_stores.ts";
import { draftNewTool } from "../authoring/input/drafts.ts";
import { checkDeclarations, inspectSource } from "../authoring/inspect.ts";
import type { Runtimes } from "../calls/runtimes.ts";
import type { Entry } from "../catalog/entry.ts";
import { entryDigest } from "../catalog/stored.ts";
import { Failure } from "../errors/failure.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Update } from "../inventory/store.ts";
import { findRevision, withoutApprovals, withRevision } from "../inventory/ledger.ts";
import type { JsonObject } from "../json/exact.ts";
import type { AuditLog } from "../project/audit_log.ts";

export interface ImportReport {
  imported: { name: string; from: string; renamedFrom?: string }[];
  skipped: { from: string; reason: string }[];
}

interface ImportServices {
  inventory: Inventory;
  runtimes: Runtimes;
  log: AuditLog;
  reservedNames: string[];
}

/** Copies in the tools of an older server's store, untrusted and with no permissions. */
export async function importStores(
  path: string | undefined,
  services: ImportServices,
): Promise<ImportReport> {
  const { inventory, log } = services;
  inventory.requireWritable();
  const { root } = inventory.settings.project;
  const stores = path ? [resolve(path)] : root ? findOlderStores(root) : [];
  if (stores.length === 0) {
    throw new Failure(
      "Found no dangerzone.tools.json, and no functions/ folder with a tool in valid JSON. " +
        "Give the store's path, and each of its files is imported or its fault reported.",
    );
  }
  const report: ImportReport = { imported: [], skipped: [] };
  const entries = new Map<string, Entry>();
  for (const store of stores) {
    const { found, skipped } = await readOlderStore(store);
    report.skipped.push(...skipped);
    for (const { input, from } of found) {
      try {
        const entry = await makeEntry(input, entries, services);
        entries.set(entry.name, entry);
        const renamedFrom = entry.name === input.name ? undefined : String(input.name);
        report.imported.push({ name: entry.name, from, renamedFrom });
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        report.skipped.push({ from, reason: error.message });
      }
    }
  }
  const updates = [...entries].map(([name, entry]): Update => ({
    name,
    entry,
    personal: false,
    record: (before) =>
      withRevision(withoutApprovals(before), {
        action: "imported",
        digest: entryDigest(entry),
      }),
  }));
  // If another process took one of the names meanwhile, the names are chosen again.
  if (updates.length > 0 && !await inventory.commit(updates)) return importStores(path, services);
  for (const name of entries.keys()) log.change("imported", name);
  return report;
}

/** Makes the entry under its own name or the first free one like it, unless it is there already. */
async function makeEntry(
  input: JsonObject,
  taken: Map<string, Entry>,
  { inventory, runtimes, reservedNames }: ImportServices,
): Promise<Entry> {
  const wanted = String(input.name);
  const reserved = reservedNames.includes(wanted.toLowerCase());
  const nameAt = (attempt: number): string =>
    attempt === 0 ? wanted : `${wanted.slice(0, 110)}_imported${attempt > 1 ? attempt : ""}`;
  const { entry: drafted, origin = {} } = draftNewTool(input);
  await checkDeclarations(drafted);
  const inspected = await inspectSource(drafted, origin, runtimes);
  const snapshot = inventory.snapshot();
  for (let attempt = reserved ? 1 : 0;; attempt++) {
    const entry = { ...inspected, name: nameAt(attempt) };
    if (taken.has(entry.name)) continue;
    const existing = snapshot.status(entry.name);
    if (!existing) return entry;
    if (
      findRevision(existing.record, entryDigest(entry)) || existing.entry?.source === entry.source
    ) {
      throw new Failure(`It is already in the catalog, as "${entry.name}".`, { code: "conflict" });
    }
  }
}
