import type { Entry } from "../catalog/entry.ts";
import { entryDigest } from "../catalog/stored.ts";
import { Failure, UnknownTool } from "../errors/failure.ts";
import { didYouMean, nearestTo } from "../text/nearest.ts";
import { findRevision, type ToolRecord, withRevision } from "./ledger.ts";
import { Snapshot } from "./snapshot.ts";
import type { ToolStatus, TrustSettings } from "./status.ts";
import type { Contents, Store } from "./store.ts";

/** One tool's part in a commit. */
export interface Update {
  name: string;
  /** The digest that the catalog must still have for it. Without one, the name must be free. */
  expected?: string;
  /** The new entry, or `null` to remove the tool. Without it, the catalog is left alone. */
  entry?: Entry | null;
  record(before: ToolRecord): ToolRecord;
}

/** The catalog, the ledger and the history, read and changed as one. */
export class Inventory {
  readonly settings: TrustSettings;
  readonly #store: Store;
  readonly #completed = new Map<string, Entry>();
  readonly #listeners: ((snapshot: Snapshot) => void)[] = [];
  #snapshot?: Snapshot;

  constructor(store: Store, settings: TrustSettings) {
    this.settings = settings;
    this.#store = store;
  }

  /** The files that other processes change when they change this inventory. */
  get files(): string[] {
    const { noPersist, project } = this.settings;
    return noPersist ? [] : [project.catalog, this.#store.ledger.location];
  }

  onSnapshot(listener: (snapshot: Snapshot) => void): void {
    this.#listeners.push(listener);
  }

  /** The files as they are now. Returns the same object until something changes. */
  snapshot(): Snapshot {
    const contents = this.#store.read();
    if (contents === this.#snapshot?.contents) return this.#snapshot;
    return this.#publish(this.#evaluate(contents));
  }

  /** A snapshot in which the tool's scopes have been resolved on disk just now. */
  freshSnapshot(name: string): Snapshot {
    const cached = this.snapshot();
    const fresh = this.#evaluate(cached.contents);
    const [before, after] = [cached, fresh].map((snapshot) => {
      const status = snapshot.status(name);
      return JSON.stringify(status?.state === "invalid" ? status.problem : status?.claims);
    });
    return before === after ? fresh : this.#publish(fresh);
  }

  /** Throws `UnknownTool` if the catalog has no such tool. */
  status(name: string): ToolStatus {
    const snapshot = this.snapshot();
    const status = snapshot.status(name);
    if (status) return status;
    const unknown = `No tool is named ${JSON.stringify(name.slice(0, 200))}.`;
    const { records, entries } = snapshot.contents;
    if (records.has(name)) throw new UnknownTool(`${unknown} It was removed, and can be restored.`);
    const nearest = nearestTo(name, entries.keys());
    throw new UnknownTool(unknown + didYouMean(name, nearest ? [nearest] : []), nearest);
  }

  /** An entry that the catalog has or once had. */
  entryAt(digest: string): Entry {
    return this.#store.history.entry(digest);
  }

  /** Lets a completed entry stand in for the stored one with this digest, in this process alone. */
  completeInMemory(digest: string, entry: Entry): void {
    this.#completed.set(digest, { ...entry });
    this.reevaluate();
  }

  /** Works out every tool's status again, and tells the listeners. */
  reevaluate(): void {
    this.#publish(this.#evaluate(this.#store.read()));
  }

  requireWritable(): void {
    if (!this.settings.readOnly) return;
    throw new Failure("The catalog cannot be changed under --read-only.", { code: "not_allowed" });
  }

  /** Makes all the updates. Makes none, and returns nothing, if a tool is not as expected. */
  commit(updates: Update[]): Promise<Snapshot | undefined> {
    return this.#store.catalog.locked(async () => {
      const before = this.snapshot();
      const { entries } = before.contents;
      if (updates.some(({ name, expected }) => entries.get(name)?.digest !== expected)) return;
      await this.#write(updates, before);
      return this.snapshot();
    });
  }

  /** The history is written first, so that every revision in the ledger can be restored. */
  async #write(updates: Update[], before: Snapshot): Promise<void> {
    const { catalog, history } = this.#store;
    const changing: Update[] = [];
    const records = new Map(before.contents.records);
    for (const update of updates) {
      const { name, entry } = update;
      const old = before.contents.entries.get(name);
      let record = before.record(name);
      // An entry that came from outside is recorded before anything replaces it.
      if (old?.entry && !findRevision(record, old.digest)) {
        await history.keep(old.digest, old.entry);
        record = withRevision(record, { action: "external", digest: old.digest });
      }
      const digest = entry ? entryDigest(entry) : undefined;
      if (entry && digest) await history.keep(digest, entry);
      if (entry !== undefined && digest !== old?.digest) changing.push(update);
      records.set(name, update.record(record));
    }
    const change = { records, changing: changing.map(({ name }) => name) };
    await this.#store.write(before.contents, change, async () => {
      const entries = changing.flatMap(({ entry }) => entry ?? []);
      if (entries.length > 0) await catalog.put(entries);
      for (const { name, entry } of changing) if (!entry) await catalog.delete(name);
    });
  }

  #evaluate(contents: Contents): Snapshot {
    return new Snapshot(contents, this.settings, this.#completed);
  }

  #publish(snapshot: Snapshot): Snapshot {
    this.#snapshot = snapshot;
    for (const listener of this.#listeners) listener(snapshot);
    return snapshot;
  }
}
