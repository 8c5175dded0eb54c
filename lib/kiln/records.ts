import type { Catalog, Stored } from "../catalog/catalog.ts";
import type { Account } from "../permissions/ledger.ts";
import type { BlobStore } from "../state/blob_store.ts";
import { Table } from "../state/table.ts";

/** The catalog and the ledger at one moment. */
export interface Reading {
  stored: ReadonlyMap<string, Stored>;
  accounts: ReadonlyMap<string, Account>;
}

/** A tool as it was before a change. Each part is absent if the tool had none. */
interface Undo {
  digest?: string;
  account?: Account;
}

/**
 * Makes one change of two files. The ledger is written first and the catalog decides: a note of
 * what each account was lies beside them meanwhile, and counts for as long as the catalog has the
 * old entry. So neither a reader nor a crash between the two writes sees half of a change.
 */
export class Records {
  readonly catalog: Catalog;
  readonly ledger: Table<Account>;
  readonly #undo: Table<Undo>;
  #last?: { files: Reading; notes: ReadonlyMap<string, Undo>; reading: Reading };

  constructor(catalog: Catalog, blobs: BlobStore) {
    this.catalog = catalog;
    this.ledger = new Table(blobs, "ledger.json");
    this.#undo = new Table(blobs, "undo.json");
  }

  /** Takes no lock. The same object is returned until either file changes. */
  read(): Reading {
    for (;;) {
      const files = { stored: this.catalog.read(), accounts: this.ledger.read() };
      const last = this.#last;
      const same = files.stored === last?.files.stored && files.accounts === last.files.accounts;
      if (same && (last.reading === last.files || last.notes === this.#undo.read())) {
        return last.reading;
      }
      // The notes may be read after a writer has moved on, so only the next round confirms them.
      const notes = this.#undo.read();
      this.#last = { files, notes, reading: undone(files, notes) };
    }
  }

  /**
   * Writes `accounts`, and has `changeCatalog` give each name in `moving` another digest. The caller
   * has held the catalog's lock since it read `before`.
   */
  async write(
    before: Reading,
    { accounts, moving }: { accounts: Reading["accounts"]; moving: string[] },
    changeCatalog: () => Promise<void>,
  ): Promise<void> {
    if (this.#undo.read().size > 0) await this.#settle(before);
    const undo = moving.map((name): [string, Undo] => [name, {
      digest: before.stored.get(name)?.digest,
      account: before.accounts.get(name),
    }]);
    if (undo.length === 0) return await this.ledger.write(accounts);
    await this.#undo.write(new Map(undo));
    try {
      await this.ledger.write(accounts);
      await changeCatalog();
    } catch (error) {
      // On a full disk this fails too, and the note stays in force.
      await this.#settle(before).catch(() => {});
      throw error;
    }
    this.#undo.remove();
  }

  async #settle({ accounts }: Reading): Promise<void> {
    if (accounts !== this.ledger.read()) await this.ledger.write(accounts);
    this.#undo.remove();
  }
}

function undone(files: Reading, notes: ReadonlyMap<string, Undo>): Reading {
  const cut = [...notes].filter(([name, { digest }]) => files.stored.get(name)?.digest === digest);
  if (cut.length === 0) return files;
  const accounts = new Map(files.accounts);
  for (const [name, { account }] of cut) {
    if (account) accounts.set(name, account);
    else accounts.delete(name);
  }
  return { ...files, accounts };
}
