import type { Entry } from "../catalog/entry.ts";
import type { Snapshot } from "../inventory/snapshot.ts";
import type { Claim } from "../permissions/claims.ts";
import { REVOKED } from "../workers/faults.ts";
import { Pools } from "../workers/pools.ts";
import { ToolConfig, workerKey, type WorkerSources } from "./tool_config.ts";

/** Keeps each tool's workers in step with its entry, its approval, its scopes and its secrets. */
export class ToolWorkers {
  readonly pools = new Pools();
  readonly #sources: WorkerSources;
  readonly #inUse = new Map<string, ToolConfig>();

  constructor(sources: WorkerSources) {
    this.#sources = sources;
    sources.inventory.onSnapshot((snapshot) => this.#reconcile(snapshot));
  }

  /** The config in use for a tool, if it fits `entry` and nothing that it depends on has changed. */
  find(entry: Entry): ToolConfig | undefined {
    const config = this.#inUse.get(entry.name);
    return config?.key === workerKey(entry) && config.current ? config : undefined;
  }

  /** A config with workers of its own, which no call uses until it is adopted. */
  create(entry: Entry, claims: Claim[], personal?: boolean): ToolConfig {
    return new ToolConfig(entry, claims, { ...this.#sources, personal });
  }

  /** Makes `config` the one in use for its tool. */
  adopt(config: ToolConfig): ToolConfig {
    this.retire(config.name);
    this.#inUse.set(config.name, config);
    return config;
  }

  retire(name: string): void {
    const config = this.#inUse.get(name);
    for (const used of [config, config?.sealedTwin]) if (used) this.pools.retire(used);
    this.#inUse.delete(name);
  }

  /** A call in flight finishes on the revision that it began with, unless the user revoked it. */
  #reconcile(snapshot: Snapshot): void {
    for (const config of this.pools.configs() as Iterable<ToolConfig>) {
      if (config.isRevoked(snapshot)) this.pools.stop(config, REVOKED);
    }
    for (const [name, config] of this.#inUse) {
      const tool = snapshot.status(name);
      const fits = tool?.state === "ready" && workerKey(tool.entry) === config.key &&
        tool.personal === config.personal;
      if (!fits || config.isRevoked(snapshot)) this.retire(name);
    }
  }
}
