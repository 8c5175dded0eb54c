import type { Project } from "../project/project.ts";
import type { Connection, Listing } from "./connection.ts";
import { type Registry, registryOf } from "./registry/registry.ts";
import type { Server } from "./registry/server.ts";

/** A search waits this long for a server to start. */
const SEARCH_WAIT_MS = 15_000;

/** The connections to the user's other MCP servers. The SDK's client is loaded with the first. */
export class Upstreams {
  readonly registry: Registry;
  readonly #project: Project;
  readonly #connections = new Map<string, Promise<Connection>>();
  readonly #closing = new Set<Promise<void>>();

  constructor(project: Project) {
    this.#project = project;
    this.registry = registryOf(project);
  }

  connectionTo(server: Server): Promise<Connection> {
    return this.#connections.getOrInsertComputed(server.id, async () => {
      const { Connection } = await import("./connection.ts");
      return new Connection(server, this.#project);
    });
  }

  /** The tools of every server. One whose tools are not yet known is started. */
  listAll(): Promise<Listing[]> {
    return Promise.all(
      [...this.registry.readIfUsable()?.values() ?? []].map(async (server) =>
        (await this.connectionTo(server)).list({ waitMs: SEARCH_WAIT_MS, fresh: false })
      ),
    );
  }

  /** Ends the servers that the user has removed or replaced. */
  closeRemoved(): void {
    if (this.#connections.size === 0) return;
    const ids = new Set(this.registry.readIfUsable()?.values().map(({ id }) => id));
    for (const id of this.#connections.keys()) if (!ids.has(id)) this.#close(id);
  }

  async close(): Promise<void> {
    for (const id of this.#connections.keys()) this.#close(id);
    await Promise.all(this.#closing);
  }

  #close(id: string): void {
    const closed = this.#connections.get(id)!.then((connection) => connection.close(), () => {})
      .finally(() => this.#closing.delete(closed));
    this.#closing.add(closed);
    this.#connections.delete(id);
  }
}
