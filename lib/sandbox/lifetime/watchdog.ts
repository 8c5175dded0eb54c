import { LIMITS } from "../../product/limits.ts";
import type { RunningTree, Usage } from "../backend.ts";
import type { Exit } from "../sandbox.ts";
import { FolderBound } from "./folder_bound.ts";

/**
 * An idle tree is still sampled, ever more rarely, because its tool may have left a thread running.
 */
const SLOWEST_MS = 30_000;

export interface TreeLimits {
  memoryMb: number;
  processes: number;
  scratch: string;
  scratchBytes: number;
  cache?: string;
  cacheBytes?: number;
  onExceeded(limit: NonNullable<Exit["limit"]>): void;
}

/**
 * Samples a tree's memory, processes and scratch folder, and reports when one is over its limit.
 */
export class Watchdog {
  readonly #tree: RunningTree;
  readonly #limits: TreeLimits;
  #timer?: ReturnType<typeof setTimeout>;
  #sampling?: Promise<void>;
  readonly #folders: FolderBound[];
  #interval: number;
  #last?: Usage;
  #busy = false;
  #stopped = false;

  constructor(tree: RunningTree, limits: TreeLimits) {
    this.#tree = tree;
    this.#limits = limits;
    this.#interval = tree.sampleMs;
    const { scratch, scratchBytes, cache, cacheBytes = LIMITS.cacheBytes, onExceeded } = limits;
    this.#folders = [
      new FolderBound(scratch, {
        bytes: scratchBytes,
        restFactor: 4,
        onExceeded: () => onExceeded("scratch"),
      }),
      // A cache holds many files at every call, so counting it must not slow the calls down.
      ...cache
        ? [
          new FolderBound(cache, {
            bytes: cacheBytes,
            restFactor: 30,
            onExceeded: () => onExceeded("cache"),
          }),
        ]
        : [],
    ];
    this.#schedule();
  }

  setBusy(busy: boolean): void {
    this.#busy = busy;
    if (!busy || this.#interval === this.#tree.sampleMs) return;
    this.#interval = this.#tree.sampleMs;
    if (!this.#sampling) this.#schedule();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#sampling;
    await Promise.all(this.#folders.map(({ measuring }) => measuring));
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    this.#timer = setTimeout(async () => {
      await (this.#sampling = this.#sample());
      this.#sampling = undefined;
      if (!this.#busy) this.#interval = Math.min(Math.max(this.#interval * 4, 250), SLOWEST_MS);
      this.#schedule();
    }, this.#interval);
  }

  async #sample(): Promise<void> {
    const { memoryMb, processes, onExceeded } = this.#limits;
    const limits = { processes, threads: LIMITS.threads, bytes: memoryMb * 1024 * 1024 };
    const usage = await this.#tree.usage(limits).catch(() => undefined);
    if (!usage) return;
    const before = this.#last ?? usage;
    this.#last = usage;
    // A tree that grows between calls is at work, so it is sampled at the full rate again.
    if (usage.bytes > before.bytes || usage.processes > before.processes) {
      this.#interval = this.#tree.sampleMs;
    }
    if (usage.processes > processes || usage.threads > limits.threads) onExceeded("processes");
    else if (usage.bytes > limits.bytes) onExceeded("memory");
    else for (const folder of this.#folders) folder.measureIfDue();
  }
}
