import { LIMITS } from "../../product/limits.ts";
import type { Started, Usage } from "../backend.ts";
import type { Exit } from "../sandbox.ts";
import { holdsMoreThan } from "../scratch.ts";

/** An idle tree is looked at ever more rarely, in case its tool left a thread running. */
const SLOWEST_MS = 30_000;
const SCRATCH_MS = 500;

export interface Bounds {
  memoryMb: number;
  processes: number;
  scratch: string;
  scratchBytes: number;
  passed(bound: NonNullable<Exit["limit"]>): void;
}

/** Looks at a tree's memory, processes and scratch folder, and tells when one is past its bound. */
export class Watchdog {
  readonly #tree: Started;
  readonly #bounds: Bounds;
  #timer?: ReturnType<typeof setTimeout>;
  #looking?: Promise<void>;
  #weighing?: Promise<void>;
  #weighAt = performance.now() + SCRATCH_MS;
  #pause: number;
  #last?: Usage;
  #busy = false;
  #stopped = false;

  constructor(tree: Started, bounds: Bounds) {
    this.#tree = tree;
    this.#bounds = bounds;
    this.#pause = tree.watchMs;
    this.#schedule();
  }

  setBusy(busy: boolean): void {
    this.#busy = busy;
    if (!busy || this.#pause === this.#tree.watchMs) return;
    this.#pause = this.#tree.watchMs;
    if (!this.#looking) this.#schedule();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#looking;
    await this.#weighing;
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    this.#timer = setTimeout(async () => {
      await (this.#looking = this.#look());
      this.#looking = undefined;
      if (!this.#busy) this.#pause = Math.min(Math.max(this.#pause * 4, 250), SLOWEST_MS);
      this.#schedule();
    }, this.#pause);
  }

  async #look(): Promise<void> {
    const { memoryMb, processes, passed } = this.#bounds;
    const most = { processes, threads: LIMITS.threads, bytes: memoryMb * 1024 * 1024 };
    const usage = await this.#tree.usage(most).catch(() => undefined);
    if (!usage) return;
    const before = this.#last ?? usage;
    this.#last = usage;
    // An idle tree that grows is not idle.
    if (usage.bytes > before.bytes || usage.processes > before.processes) {
      this.#pause = this.#tree.watchMs;
    }
    if (usage.processes > processes || usage.threads > most.threads) passed("processes");
    else if (usage.bytes > most.bytes) passed("memory");
    else if (performance.now() > this.#weighAt) this.#weighing = this.#weigh();
  }

  /** Runs beside the looks, because a folder of many files takes long to add up. */
  async #weigh(): Promise<void> {
    const { scratch, scratchBytes, passed } = this.#bounds;
    const began = performance.now();
    this.#weighAt = Infinity;
    if (await holdsMoreThan(scratch, scratchBytes)) passed("scratch");
    this.#weighAt = performance.now() + Math.max(SCRATCH_MS, 4 * (performance.now() - began));
  }
}
