import { Failure } from "../errors/failure.ts";
import { canonicalJson } from "../json/digest.ts";
import { watchFiles } from "../files/watch.ts";
import type { Core } from "./core.ts";
import { isStale, refresh } from "./refresh.ts";
import type { Held, Snapshot } from "./snapshot.ts";

/** Notices what others do to the catalog, the ledger and watched sources, and tells listeners. */
export class Watcher {
  readonly #core: Core;
  readonly #files: string[];
  readonly #listeners = new Set<() => void>();
  /** Nothing while the catalog cannot be read. */
  #announced?: Held[];
  #watching?: { key: string; stop(): void };

  constructor(core: Core, files: string[]) {
    this.#core = core;
    this.#files = files;
  }

  listen(listener: () => void): () => void {
    if (!this.#watching) {
      this.#watch([]);
      this.#look();
    }
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Listeners hear only of changes that they could see in a listing. */
  saw(snapshot: Snapshot): void {
    if (!this.#watching) return;
    this.#watch(snapshot.watched().flatMap(([, files]) => files));
    this.#announce(snapshot.all());
  }

  close(): void {
    this.#watching?.stop();
    this.#watching = undefined;
  }

  #announce(now: Held[] | undefined): void {
    const before = this.#announced;
    this.#announced = now;
    const same = before?.length === now?.length &&
      (now ?? []).every((held, index) => looksSame(held, before![index]));
    if (!same) { for (const listener of this.#listeners) listener(); }
  }

  #watch(sources: string[]): void {
    const key = sources.join("\0");
    if (key === this.#watching?.key) return;
    const stop = watchFiles([...this.#files, ...sources], () => this.#look());
    this.#watching?.stop();
    this.#watching = { key, stop };
    // A file may have been saved before its watch began.
    if (sources.length > 0) queueMicrotask(() => this.#look());
  }

  #look(): void {
    const core = this.#core;
    try {
      const snapshot = core.inventory.now();
      this.saw(snapshot);
      for (const [name] of snapshot.watched()) {
        const held = snapshot.held(name)!;
        if (held.state !== "ready" || !held.checked || !isStale(core, held)) continue;
        // The file may have been saved again meanwhile. A call reports whatever went wrong here.
        refresh(core, held, {}).then(() => this.#watching && this.#look(), () => {});
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#announce(undefined);
    }
  }
}

function looksSame(a: Held, b: Held): boolean {
  const schema = (held: Held): string => canonicalJson(held.entry?.input_schema);
  return a.name === b.name && a.digest === b.digest && a.state === b.state &&
    a.trusted === b.trusted && (a.entry === b.entry || schema(a) === schema(b));
}
