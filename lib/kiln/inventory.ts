import { entryDigest } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import type { History } from "../catalog/history.ts";
import { UnknownTool } from "../errors/failure.ts";
import { type Account, markOf, nextRevision } from "../permissions/ledger.ts";
import { didYouMean } from "../text/nearest.ts";
import type { Records } from "./records.ts";
import { type Ground, type Held, Snapshot } from "./snapshot.ts";

/** One tool's part in a change. */
export interface Update {
  name: string;
  /** The digest that the catalog must still have; nothing for a name that must be free. */
  expected?: string;
  /** The new entry, `null` to remove the tool, or nothing to leave the catalog alone. */
  entry?: Entry | null;
  account(before: Account): Account;
}

interface Stores {
  records: Records;
  history: History;
}

/** The catalog, the ledger and the history, read and changed as one. */
export class Inventory {
  /** Hears of each new snapshot. */
  onChange: (snapshot: Snapshot) => void = () => {};
  readonly #ground: Ground;
  readonly #stores: Stores;
  readonly #completed = new Map<string, Entry>();
  #snapshot?: Snapshot;

  constructor(ground: Omit<Ground, "completed">, stores: Stores) {
    this.#ground = { ...ground, completed: this.#completed };
    this.#stores = stores;
  }

  now(): Snapshot {
    const { stored, accounts } = this.#stores.records.read();
    if (stored === this.#snapshot?.stored && accounts === this.#snapshot.accounts) {
      return this.#snapshot;
    }
    return this.#adopt(new Snapshot(this.#ground, stored, accounts));
  }

  held(name: string): Held {
    const snapshot = this.now();
    const held = snapshot.held(name);
    if (held) return held;
    const hint = snapshot.accounts.has(name)
      ? " It was removed, and can be restored."
      : didYouMean(name, snapshot.stored.keys());
    throw new UnknownTool(`No tool is named ${JSON.stringify(name.slice(0, 200))}.${hint}`);
  }

  /** A snapshot in which the tool's scopes have been looked up on disk just now. */
  recheck(name: string): Snapshot {
    const before = this.now();
    const after = new Snapshot(this.#ground, before.stored, before.accounts);
    const facts = (held?: Held): string => JSON.stringify([held?.claims, held?.problem]);
    if (facts(before.held(name)) !== facts(after.held(name))) this.#adopt(after);
    return after;
  }

  /** Lets a completed entry stand in for the stored one, in this process alone. */
  complete(digest: string, entry: Entry): void {
    this.#completed.set(digest, { ...entry });
    this.renew();
  }

  /** Judges every tool anew. */
  renew(): void {
    const { stored, accounts } = this.now();
    this.#adopt(new Snapshot(this.#ground, stored, accounts));
  }

  /** Makes all the updates and gives the outcome, or none if a tool is no longer as expected. */
  commit(updates: Update[]): Promise<Snapshot | undefined> {
    return this.#stores.records.catalog.locked(async () => {
      const before = this.now();
      if (updates.some(({ name, expected }) => before.stored.get(name)?.digest !== expected)) {
        return undefined;
      }
      await this.#write(updates, before);
      return this.now();
    });
  }

  /** The history comes first, so that every revision in the ledger can be restored. */
  async #write(updates: Update[], before: Snapshot): Promise<void> {
    const { records, history } = this.#stores;
    const moving: Update[] = [];
    const accounts = new Map(before.accounts);
    for (const update of updates) {
      const { name, entry, account: change } = update;
      let account = before.account(name);
      const { digest, entry: old } = before.stored.get(name) ?? {};
      if (old && !markOf(account, digest!)) {
        await history.keep(digest!, old);
        const mark = { revision: nextRevision(account), at: Date.now(), digest };
        account = { ...account, marks: [...account.marks, { ...mark, action: "external" }] };
      }
      const next = entry ? entryDigest(entry) : undefined;
      if (entry) await history.keep(next!, entry);
      if (entry !== undefined && next !== digest) moving.push(update);
      accounts.set(name, change(account));
    }
    await records.write(before, { accounts, moving: moving.map(({ name }) => name) }, async () => {
      const entries = moving.flatMap(({ entry }) => entry ? [entry] : []);
      if (entries.length > 0) await records.catalog.put(entries);
      for (const { name, entry } of moving) if (!entry) await records.catalog.delete(name);
    });
  }

  #adopt(snapshot: Snapshot): Snapshot {
    this.#snapshot = snapshot;
    this.onChange(snapshot);
    return snapshot;
  }
}
