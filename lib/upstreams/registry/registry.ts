import { join } from "node:path";
import { attempt, Failure } from "../../errors/failure.ts";
import { withLock } from "../../files/lock.ts";
import { personalProject, type Project } from "../../project/project.ts";
import { type ServerSecret, ServerSecrets } from "../../secrets/server_secrets.ts";
import { diskBlobStore } from "../../state/blob_store.ts";
import { Table } from "../../state/table.ts";
import { didYouMean } from "../../text/nearest.ts";
import { checkServerName, type Endpoint, folderOf, type Server } from "./server.ts";

type Row = Pick<Server, "id" | "endpoint">;

interface Layer {
  store: string;
  personal: boolean;
  table: Table<Row>;
}

/** A server as the user describes it. */
export interface Definition {
  name: string;
  endpoint: Endpoint;
  secret: ServerSecret;
}

const FILE = "servers.json";
const RECENT_MS = 20;

const registries = new WeakMap<Project, Registry>();

export function registryOf(project: Project): Registry {
  return registries.getOrInsertComputed(project, () => new Registry(project));
}

/** The servers of a project, and the personal ones beside them. The project's win on a name. */
export class Registry {
  /** The first is the one to which servers are added. */
  readonly #layers: Layer[];
  #readAt = -Infinity;
  #last?: { parts: unknown[]; servers: ReadonlyMap<string, Server> };

  constructor(project: Project) {
    const owners = [
      ...project.root ? [project.mainCheckout ?? project] : [],
      personalProject(project),
    ];
    this.#layers = owners.map(({ projectState: store, root }) => (
      { store, personal: !root, table: new Table(diskBlobStore(store), FILE) }
    ));
  }

  /** The files that change when a server is added or removed. */
  get files(): string[] {
    return this.#layers.map(({ table }) => table.location);
  }

  /** Returns the same map until a file changes. Throws if one is damaged. */
  read(): ReadonlyMap<string, Server> {
    const parts = this.#layers.map(({ table }) => table.read());
    this.#readAt = performance.now();
    if (this.#last?.parts.every((part, index) => part === parts[index])) return this.#last.servers;
    const servers = new Map<string, Server>();
    this.#layers.forEach(({ store, personal }, index) => {
      for (const [name, row] of parts[index]) {
        servers.getOrInsert(name, { ...row, name, store, personal });
      }
    });
    this.#last = { parts, servers };
    return servers;
  }

  /** As `read`, for callers that serve the catalog's own tools, which a damaged file must not stop. */
  readIfUsable(): ReadonlyMap<string, Server> | undefined {
    const servers = attempt(() => this.read());
    return servers instanceof Failure ? undefined : servers;
  }

  /** As `require`, but calls in quick succession share one look at the disk. */
  requireRecent(name: string): Server {
    const isRecent = performance.now() - this.#readAt < RECENT_MS;
    return isRecent && this.#last?.servers.get(name) || this.require(name);
  }

  require(name: string): Server {
    const servers = this.read();
    const server = servers.get(name);
    if (server) return server;
    const advice = didYouMean(name, servers.keys());
    throw new Failure(`No server is named ${JSON.stringify(name)}.${advice}`, {
      code: "unavailable",
    });
  }

  async add({ name, endpoint, secret }: Definition, replace: boolean): Promise<Server> {
    checkServerName(name);
    const [layer] = this.#layers;
    const id = crypto.getRandomValues(new Uint8Array(8)).toHex();
    await this.#change(layer, name, async (before) => {
      if (before && !replace) {
        throw new Failure(`A server is already named "${name}". Pass --replace to replace it.`, {
          code: "conflict",
        });
      }
      await new ServerSecrets(layer.store).update(id, () => secret);
      return { id, endpoint };
    });
    return this.require(name);
  }

  async remove(name: string): Promise<void> {
    const { store } = this.require(name);
    await this.#change(this.#layers.find((layer) => layer.store === store)!, name, () => undefined);
  }

  /** Replaces or deletes a row, and then deletes all that was kept for the server that it held. */
  #change(
    { store, personal, table }: Layer,
    name: string,
    next: (before?: Row) => Promise<Row> | undefined,
  ): Promise<void> {
    return withLock(join(store, "servers.lock"), async () => {
      const rows = new Map(table.read());
      const before = rows.get(name);
      const after = await next(before);
      if (after) rows.set(name, after);
      else rows.delete(name);
      await table.write(rows);
      if (!before) return;
      await new ServerSecrets(store).update(before.id, () => undefined);
      const folder = folderOf({ ...before, name, store, personal });
      await process.getBuiltinModule("node:fs/promises")
        .rm(folder, { recursive: true, force: true });
    });
  }
}
