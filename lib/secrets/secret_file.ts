import { join } from "node:path";
import { withLock } from "../files/lock.ts";
import { diskBlobStore } from "../state/blob_store.ts";
import { makePrivateFolder } from "../state/folder.ts";
import { Table } from "../state/table.ts";
import type { Secret } from "./secret.ts";

/** In format 1 a row was the value itself. */
const FORMAT = 2;

type Rows = ReadonlyMap<string, Secret>;

/** The list of secrets in one state folder, which only its owner can read. */
export class SecretFile {
  readonly #folder: string;
  readonly #table: Table<Secret | string>;
  readonly #migrated = new WeakMap<object, Rows>();

  constructor(folder: string) {
    this.#folder = folder;
    this.#table = new Table(diskBlobStore(folder), "secrets.json", FORMAT);
  }

  get location(): string {
    return this.#table.location;
  }

  /** Returns the same object until the file changes. */
  read(): Rows {
    const stored = this.#table.read();
    return this.#migrated.getOrInsertComputed(stored, () =>
      new Map(
        stored.entries().map((
          [name, row],
        ) => [name, typeof row === "string" ? { value: row } : row]),
      ));
  }

  /** Lets `change` edit the rows under the lock. Returns the secrets that it replaced or deleted. */
  update(change: (rows: Map<string, Secret>) => void): Promise<Secret[]> {
    makePrivateFolder(this.#folder);
    return withLock(join(this.#folder, "secrets.lock"), async () => {
      const before = this.read();
      const rows = new Map(before);
      change(rows);
      await this.#table.write(rows);
      return [...before].filter(([name, row]) => rows.get(name) !== row).map(([, row]) => row);
    });
  }
}
