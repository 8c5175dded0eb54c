import type { Catalog } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import { entryDigest, type StoredEntry } from "../catalog/stored.ts";
import type { BlobStore } from "../state/blob_store.ts";
import { Table } from "../state/table.ts";
import { History } from "./history.ts";
import { findRevision, NEW_RECORD, type ToolRecord, withRevision } from "./ledger.ts";
import { LEDGER_VERSION, migrateLedger } from "./migration.ts";

/** The catalog's entries and the ledger's records at one moment, each by its tool's name. */
export interface Contents {
  entries: ReadonlyMap<string, StoredEntry>;
  records: ReadonlyMap<string, ToolRecord>;
}

/** One tool's part in a commit. */
export interface Update {
  name: string;
  /** Which catalog a new tool goes into. The default is the one that has or had the name. */
  personal?: boolean;
  /** The digest that the catalog must still have for it. Without one, the name must be free. */
  expected?: string;
  /** The count of revocations that its record must still have, if that matters. */
  revocations?: number;
  /** The new entry, or `null` to remove the tool. Without it, the catalog is left alone. */
  entry?: Entry | null;
  record(before: ToolRecord): ToolRecord;
}

/** A tool's digest and record before a change. Each is absent if the tool had none. */
interface RollbackNote {
  digest?: string;
  /** The record. Version 1 gave the key this name, and a crash may have left such a note. */
  account?: ToolRecord;
}

type RollbackNotes = ReadonlyMap<string, RollbackNote>;

/**
 * Changes the catalog and the ledger, which are two files, as one transaction. A change writes
 * rollback notes, then the ledger, then the catalog, and then deletes the notes. A note is in force
 * for as long as the catalog has the old entry, so the write of the catalog is the commit. Neither a
 * reader nor a crash can see half of a change.
 */
export class Store {
  readonly catalog: Catalog;
  readonly history: History;
  readonly ledger: Table<ToolRecord>;
  readonly #notes: Table<RollbackNote>;
  #last?: { files: Contents; notes: RollbackNotes; contents: Contents };

  constructor(catalog: Catalog, blobs: BlobStore) {
    this.catalog = catalog;
    this.history = new History(blobs);
    this.ledger = new Table(blobs, "ledger.json", LEDGER_VERSION);
    this.#notes = new Table(blobs, "undo.json", LEDGER_VERSION);
  }

  /** Takes no lock. Returns the same object until either file changes. */
  read(): Contents {
    for (;;) {
      const files = { entries: this.catalog.read(), records: this.ledger.read() };
      const last = this.#last;
      const same = files.entries === last?.files.entries && files.records === last.files.records;
      if (same && (last.notes.size === 0 || last.notes === this.#notes.read())) {
        return last.contents;
      }
      // A writer may move on before the notes are read, so only the next round confirms this one.
      const notes = this.#notes.read();
      const records = migrateLedger(rollBack(files, notes), this.history);
      this.#last = { files, notes, contents: { ...files, records } };
    }
  }

  /** Makes the updates if every tool is as expected, and calls `after` while it still holds the lock. */
  commit<T>(updates: Update[], after: () => T): Promise<T | undefined> {
    return this.catalog.locked(async () => {
      const before = this.read();
      if (!updates.every((update) => isAsExpected(update, before))) return;
      const records = new Map(before.records);
      for (const update of updates) records.set(update.name, await this.#record(update, before));
      const changing = updates.filter(({ entry, expected }) =>
        entry !== undefined && (entry ? entryDigest(entry) : undefined) !== expected
      );
      await this.#write(before, records, changing);
      return after();
    });
  }

  /** Returns a tool's new record. Its entries go into the history first, so that all can be restored. */
  async #record({ name, entry, record: update }: Update, before: Contents): Promise<ToolRecord> {
    const old = before.entries.get(name);
    let record = before.records.get(name) ?? NEW_RECORD;
    // An entry that came from outside is recorded before anything replaces it.
    if (old?.entry && !findRevision(record, old.digest)) {
      await this.history.keep(old.digest, old.entry);
      record = withRevision(record, { action: "external", digest: old.digest });
    }
    if (entry) await this.history.keep(entryDigest(entry), entry);
    return update(record);
  }

  async #write(before: Contents, records: Contents["records"], changing: Update[]): Promise<void> {
    if (this.#notes.read().size > 0) await this.#restore(before);
    if (changing.length === 0) return await this.ledger.write(records);
    const noteFor = ({ name }: Update): [string, RollbackNote] => [name, {
      digest: before.entries.get(name)?.digest,
      account: before.records.get(name),
    }];
    await this.#notes.write(new Map(changing.map(noteFor)));
    try {
      await this.ledger.write(records);
      const entries = changing.flatMap(({ entry }) => entry ?? []);
      if (entries.length > 0) await this.catalog.put(entries);
      for (const { name, entry } of changing) if (!entry) await this.catalog.delete(name);
    } catch (error) {
      // On a full disk this fails too, and the notes stay in force.
      await this.#restore(before).catch(() => {});
      throw error;
    }
    this.#notes.remove();
  }

  async #restore({ records }: Contents): Promise<void> {
    if (records !== this.ledger.read()) await this.ledger.write(records);
    this.#notes.remove();
  }
}

function isAsExpected(
  { name, expected, revocations }: Update,
  { entries, records }: Contents,
): boolean {
  return entries.get(name)?.digest === expected &&
    (revocations === undefined || revocations === (records.get(name) ?? NEW_RECORD).revocations);
}

function rollBack({ entries, records }: Contents, notes: RollbackNotes): Contents["records"] {
  const inForce = [...notes].filter(([name, { digest }]) => entries.get(name)?.digest === digest);
  if (inForce.length === 0) return records;
  const restored = new Map(records);
  for (const [name, { account }] of inForce) {
    if (account) restored.set(name, account);
    else restored.delete(name);
  }
  return restored;
}
