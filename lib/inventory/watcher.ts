import { Failure } from "../errors/failure.ts";
import { watchFiles } from "../files/watch.ts";
import { canonicalJson } from "../json/digest.ts";
import type { Inventory } from "./inventory.ts";
import type { Snapshot } from "./snapshot.ts";
import type { ReadyTool, ToolStatus } from "./status.ts";

/** Reads a tool's watched files again. Returns nothing if they have not been saved since. */
type Reload = (tool: ReadyTool) => Promise<void> | undefined;

/** Notices what others do to the catalog, the ledger and watched sources, and tells listeners. */
export class Watcher {
  readonly #inventory: Inventory;
  readonly #reload: Reload;
  readonly #listeners = new Set<() => void>();
  /** The tools that the listeners last heard of. There are none while the catalog is broken. */
  #announced?: ToolStatus[];
  #watching?: { sources: string; stop(): void };

  constructor(inventory: Inventory, reload: Reload) {
    this.#inventory = inventory;
    this.#reload = reload;
    inventory.onSnapshot((snapshot) => this.#watching && this.#update(snapshot));
  }

  /** The first listener starts the watching. Returns a function that removes the listener. */
  listen(listener: () => void): () => void {
    if (!this.#watching) {
      this.#watch([]);
      this.#scan();
    }
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  close(): void {
    this.#watching?.stop();
    this.#watching = undefined;
  }

  #update(snapshot: Snapshot): void {
    this.#watch(snapshot.watched().flatMap(([, files]) => files));
    this.#announce(snapshot.all());
  }

  /** Listeners hear only of changes that they could see in a listing. */
  #announce(tools: ToolStatus[] | undefined): void {
    const before = this.#announced ?? [];
    const same = this.#announced?.length === tools?.length &&
      (tools ?? []).every((tool, index) => isListedAlike(tool, before[index]));
    this.#announced = tools;
    if (!same) this.#listeners.forEach((listener) => listener());
  }

  #watch(files: string[]): void {
    const sources = files.join("\0");
    if (sources === this.#watching?.sources) return;
    const stop = watchFiles([...this.#inventory.stores.files, ...files], () => this.#scan());
    this.#watching?.stop();
    this.#watching = { sources, stop };
    // A file may have been saved before its watch began.
    if (files.length > 0) queueMicrotask(() => this.#scan());
  }

  #scan(): void {
    if (!this.#watching) return;
    try {
      const snapshot = this.#inventory.snapshot();
      this.#update(snapshot);
      for (const [name] of snapshot.watched()) {
        const tool = snapshot.status(name);
        if (tool?.state !== "ready" || !tool.checked) continue;
        // The file may be saved again during the reload. The next call reports a reload that fails.
        this.#reload(tool)?.then(() => this.#scan(), () => {});
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#announce(undefined);
    }
  }
}

function isListedAlike(a: ToolStatus, b: ToolStatus): boolean {
  const schema = (tool: ToolStatus): string => canonicalJson(tool.entry?.input_schema);
  return a.name === b.name && a.digest === b.digest && a.state === b.state &&
    a.trust === b.trust && (a.entry === b.entry || schema(a) === schema(b));
}
