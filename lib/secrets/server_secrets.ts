import { join } from "node:path";
import { withLock } from "../files/lock.ts";
import { diskBlobStore } from "../state/blob_store.ts";
import { Table } from "../state/table.ts";

/** What toolkiln presents to one of the user's other MCP servers. */
export interface ServerSecret {
  /** The variables of a program, or the headers of a request. */
  values: Record<string, string>;
  /** The names of the values that are credentials, whatever they look like. */
  hidden?: string[];
  /** What the OAuth flow has stored, in the SDK's own forms. */
  oauth?: object;
}

/** The part of the secret store that belongs to servers, by ID. No permission can name a row. */
export class ServerSecrets {
  readonly #lock: string;
  readonly #table: Table<ServerSecret>;

  constructor(folder: string) {
    this.#lock = join(folder, "server_secrets.lock");
    this.#table = new Table(diskBlobStore(folder), "server_secrets.json");
  }

  get(id: string): ServerSecret | undefined {
    return this.#table.read().get(id);
  }

  /** Replaces a row with what `change` returns, or deletes it if that is nothing. */
  update(id: string, change: (before?: ServerSecret) => ServerSecret | undefined): Promise<void> {
    return withLock(this.#lock, async () => {
      const rows = new Map(this.#table.read());
      const after = change(rows.get(id));
      if (after) rows.set(id, after);
      else rows.delete(id);
      await this.#table.write(rows);
    });
  }
}
