import type { ToolConfig } from "../calls/tool_config.ts";
import type { ToolWorkers } from "../calls/tool_workers.ts";
import type { Entry } from "../catalog/entry.ts";
import type { Snapshot } from "../inventory/snapshot.ts";
import { bindsCode, type Claim } from "../permissions/claims.ts";

const MOST_CONFIGS = 32;

/** A config for one run. Disposing of it ends any worker that no other run may use. */
export interface Lease extends Disposable {
  config: ToolConfig;
}

/**
 * Finds the workers of runs. A blank worker has no program until a call brings one, and starts each
 * call clean. So runs with the same access can use it in turn, as a tool's calls do.
 */
export class RunWorkers {
  readonly #workers: ToolWorkers;
  /** The least recently used comes first. */
  readonly #shared = new Map<string, ToolConfig>();

  constructor(workers: ToolWorkers) {
    this.#workers = workers;
  }

  /** Gives workers that hold this entry's own code. */
  own(entry: Entry, claims: Claim[]): Lease {
    const config = this.#workers.create(entry, claims);
    return { config, [Symbol.dispose]: () => this.#workers.pools.retire(config) };
  }

  /** The entry's source must be the part that chooses its interpreter, with none of the code. */
  blank(entry: Entry, claims: Claim[], snapshot: Snapshot): Lease {
    const { source_path: _path, files: _files, timeout_ms: _ms, ...setup } = entry;
    const blank = { ...setup, blank: true };
    // The user approved a secret, or full access, for this code alone.
    if (bindsCode(claims)) return this.own(blank, claims);
    const key = JSON.stringify([setup, claims]);
    let config = this.#shared.get(key);
    if (config && (!config.current || config.isRevoked(snapshot))) {
      this.#workers.pools.retire(config);
      config = undefined;
    }
    config ??= this.#workers.create(blank, claims);
    this.#shared.delete(key);
    this.#shared.set(key, config);
    // The pools end the workers of a forgotten config once they have been idle for long enough.
    if (this.#shared.size > MOST_CONFIGS) this.#shared.delete(this.#shared.keys().next().value!);
    return { config, [Symbol.dispose]() {} };
  }
}
