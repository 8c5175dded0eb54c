import { join } from "node:path";
import type { Project } from "../project/project.ts";
import { Failure } from "../errors/failure.ts";
import { makePrivateFolder } from "../state/folder.ts";
import { withLock } from "../files/lock.ts";
import { diskBlobStore } from "../state/blob_store.ts";
import { Table } from "../state/table.ts";
import { checkVariable } from "./names.ts";

/** Linux refuses a variable of over 128 KiB, and a character can take several bytes. */
const LONGEST = 30_000;

/** A project's secrets, which a tool gets only by declaring them in `env`. */
export class Secrets {
  readonly #folder: string;
  readonly #table: Table<string>;

  constructor(project: Project) {
    this.#folder = project.projectState;
    this.#table = new Table(diskBlobStore(project.projectState), "secrets.json");
  }

  get(name: string): string | undefined {
    return this.#table.read().get(name);
  }

  names(): string[] {
    return [...this.#table.read().keys()].sort();
  }

  async set(name: string, value: string): Promise<void> {
    checkVariable(name);
    if (value === "" || value.includes("\0") || value.length > LONGEST) {
      throw new Failure(`A secret is 1 to ${LONGEST} characters, none of them NUL.`);
    }
    await this.#update((rows) => rows.set(name, value));
  }

  remove(name: string): Promise<boolean> {
    return this.#update((rows) => rows.delete(name));
  }

  #update<T>(change: (rows: Map<string, string>) => T): Promise<T> {
    makePrivateFolder(this.#folder);
    return withLock(join(this.#folder, "secrets.lock"), async () => {
      const rows = new Map(this.#table.read());
      const result = change(rows);
      await this.#table.write(rows);
      return result;
    });
  }
}
