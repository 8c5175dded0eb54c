import type { Entry } from "../catalog/entry.ts";
import { Failure, UnknownTool } from "../errors/failure.ts";
import { personalProject } from "../project/project.ts";
import { didYouMean, nearestTo } from "../text/nearest.ts";
import { Snapshot } from "./snapshot.ts";
import type { ToolStatus, TrustSettings } from "./status.ts";
import type { Update } from "./store.ts";
import type { Stores, View } from "./stores.ts";

/** The catalog, the ledger and the history, read and changed as one. */
export class Inventory {
  readonly settings: TrustSettings;
  readonly stores: Stores;
  readonly #completed = new Map<string, Entry>();
  readonly #listeners: ((snapshot: Snapshot) => void)[] = [];
  #snapshot?: Snapshot;

  constructor(stores: Stores, settings: TrustSettings) {
    this.settings = settings;
    this.stores = stores;
  }

  onSnapshot(listener: (snapshot: Snapshot) => void): void {
    this.#listeners.push(listener);
  }

  /** The files as they are now. Returns the same object until something changes. */
  snapshot(): Snapshot {
    const contents = this.stores.read();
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
  status(name: string, snapshot: Snapshot = this.snapshot()): ToolStatus {
    const status = snapshot.status(name);
    if (status) return status;
    const unknown = `No tool is named ${JSON.stringify(name.slice(0, 200))}.`;
    const { records, entries } = snapshot.contents;
    if (records.has(name)) throw new UnknownTool(`${unknown} It was removed, and can be restored.`);
    const nearest = nearestTo(name, entries.keys());
    throw new UnknownTool(unknown + didYouMean(name, nearest ? [nearest] : []), nearest);
  }

  /** An entry that the catalog has or once had. */
  entryAt(name: string, digest: string): Entry {
    return this.stores.storeOf(name).history.entry(digest);
  }

  /** The path of the catalog file that holds a tool. */
  catalogOf({ personal }: ToolStatus): string {
    const { project } = this.settings;
    return (personal ? personalProject(project) : project).catalog;
  }

  /** Lets a completed entry stand in for the stored one with this digest, in this process alone. */
  completeInMemory(digest: string, entry: Entry): void {
    this.#completed.set(digest, { ...entry });
    this.reevaluate();
  }

  /** Works out every tool's status again, and tells the listeners. */
  reevaluate(): void {
    this.#publish(this.#evaluate(this.stores.read()));
  }

  requireWritable(): void {
    if (!this.settings.readOnly) return;
    throw new Failure("The catalog cannot be changed under --read-only.", { code: "not_allowed" });
  }

  /**
   * Makes all the updates, which must concern one catalog. Makes none, and returns nothing, if a tool
   * is not as expected.
   */
  commit(updates: Update[]): Promise<Snapshot | undefined> {
    const [{ name, personal }] = updates;
    return this.stores.storeOf(name, personal).commit(updates, () => this.snapshot());
  }

  #evaluate(contents: View): Snapshot {
    return new Snapshot(contents, this.settings, this.#completed);
  }

  #publish(snapshot: Snapshot): Snapshot {
    this.#snapshot = snapshot;
    for (const listener of this.#listeners) listener(snapshot);
    return snapshot;
  }
}
