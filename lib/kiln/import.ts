import { resolve } from "node:path";
import { entryDigest } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import { BUILTIN_NAMES } from "../catalog/fields.ts";
import { readOlderStore } from "../catalog/import.ts";
import { findOlderStores } from "../catalog/older_stores.ts";
import { Failure } from "../errors/failure.ts";
import { nextRevision } from "../permissions/ledger.ts";
import type { JsonObject } from "../json/exact.ts";
import { requireWritable } from "./changes.ts";
import type { Core } from "./core.ts";
import { draftOfAdd } from "./drafts.ts";
import type { ImportReport } from "./kiln.ts";
import { checkDeclarations, inspected } from "./prepare.ts";

/** Copies the tools of an older server's store in, untrusted and with no permissions. */
export async function importStores(core: Core, path?: string): Promise<ImportReport> {
  requireWritable(core);
  const { root } = core.project;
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
        const entry = await entryFor(core, input, entries);
        entries.set(entry.name, entry);
        const renamedFrom = entry.name === input.name ? undefined : String(input.name);
        report.imported.push({ name: entry.name, from, renamedFrom });
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        report.skipped.push({ from, reason: error.message });
      }
    }
  }
  const done = entries.size === 0 ||
    await core.inventory.commit([...entries].map(([name, entry]) => ({
      name,
      entry,
      account(before) {
        const mark = { revision: nextRevision(before), at: Date.now(), digest: entryDigest(entry) };
        return {
          marks: [...before.marks, { ...mark, action: "imported" }],
          revocations: before.revocations,
        };
      },
    })));
  if (!done) return await importStores(core, path);
  for (const name of entries.keys()) core.log.change("imported", name);
  return report;
}

/** The tool under its own name or the first free one like it, unless it is there already. */
async function entryFor(core: Core, input: JsonObject, taken: Map<string, Entry>): Promise<Entry> {
  const wanted = String(input.name);
  const reserved = [...BUILTIN_NAMES].some((name) => name === wanted.toLowerCase());
  const nameAt = (attempt: number): string =>
    attempt === 0 ? wanted : `${wanted.slice(0, 110)}_imported${attempt > 1 ? attempt : ""}`;
  const draft = draftOfAdd(reserved ? { ...input, name: nameAt(1) } : input);
  await checkDeclarations(draft.entry);
  const base = await inspected(core, draft.entry, { ...draft.arrival, fresh: false });
  const snapshot = core.inventory.now();
  for (let attempt = reserved ? 1 : 0;; attempt++) {
    const entry = { ...base, name: nameAt(attempt) };
    if (taken.has(entry.name)) continue;
    const there = snapshot.stored.get(entry.name);
    if (!there) return entry;
    const digest = entryDigest(entry);
    const known = snapshot.account(entry.name).marks.some((mark) => mark.digest === digest);
    if (known || there.entry?.source === entry.source) {
      throw new Failure(`It is already in the catalog, as "${entry.name}".`);
    }
  }
}
