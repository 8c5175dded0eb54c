import type { Fault } from "../../runners/wire.ts";
import { Semaphore } from "../concurrency/semaphore.ts";
import { Failure } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import type { Arguments } from "./arguments.ts";
import { CallLimit } from "./call_limit.ts";
import { CANCELLED } from "./faults.ts";
import type { Outcome } from "./outcome.ts";
import { Pool, type PoolContext } from "./pool.ts";
import type { RunOptions } from "./run.ts";
import type { PoolConfig } from "./spec.ts";

const MINUTE = 60_000;
const COLLECT_AFTER_MS = 5_000;
/** A kept-alive worker holds state that its tool wants, so it is given more room and time. */
const IDLE_LIMITS = [
  { keepAlive: false, workers: 12, ms: 5 * MINUTE },
  { keepAlive: true, workers: 32, ms: 60 * MINUTE },
];

/** Runs a server's calls on its workers, and ends the least recently used of the idle ones. */
export class Pools {
  readonly #pools = new Map<PoolConfig, Pool>();
  readonly #limit = new CallLimit(LIMITS.runningCalls);
  readonly #context: PoolContext = {
    running: new Semaphore(LIMITS.runningCalls),
    starting: new Semaphore(LIMITS.runningCalls),
    onChange: () => this.#evictIdleWorkers(),
  };
  #timer?: ReturnType<typeof setTimeout>;
  #closed = false;

  constructor() {
    this.#evictIdleWorkers();
  }

  /** Starts a worker ahead of a call. It runs none of the tool's code until it gets the call. */
  warm(config: PoolConfig): void {
    this.#poolFor(config).warm();
  }

  /** Runs one call. Neither its outcome nor what it throws is masked yet. */
  async run(config: PoolConfig, args: Arguments, options: RunOptions): Promise<Outcome> {
    const run = (): Promise<Outcome> => this.#poolFor(config).run(args, options);
    return await (options.needsNoSlot ? run() : this.#limit.admit(run));
  }

  configs(): Iterable<PoolConfig> {
    return this.#pools.keys();
  }

  /** Lets a tool's calls finish, and then ends its workers. */
  retire(config: PoolConfig): void {
    this.#pools.get(config)?.retire();
  }

  /** Ends a tool's workers now, so that its calls fail with `fault`. */
  async stop(config: PoolConfig, fault: Fault): Promise<void> {
    await this.#pools.get(config)?.stop(fault);
  }

  /** Ends a tool's workers now, so that its next call starts with none of their state. */
  async end(config: PoolConfig): Promise<void> {
    await this.stop(config, CANCELLED);
    this.#pools.delete(config);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#pools.values()].map((pool) => pool.stop(CANCELLED)));
    clearTimeout(this.#timer);
  }

  #poolFor(config: PoolConfig): Pool {
    if (this.#closed) throw new Failure("The server is stopping.", { code: "cancelled" });
    return this.#pools.getOrInsertComputed(config, () => new Pool(config, this.#context));
  }

  #evictIdleWorkers(): void {
    for (const [config, pool] of this.#pools) if (pool.unused) this.#pools.delete(config);
    const newestFirst = [...this.#pools].sort(([, a], [, b]) => b.lastUsed - a.lastUsed);
    for (const { keepAlive, workers, ms } of IDLE_LIMITS) {
      let room = workers;
      for (const [config, pool] of newestFirst) {
        if (config.keepAlive !== keepAlive) continue;
        const keep = performance.now() - pool.lastUsed < ms ? room : 0;
        while (pool.idle > keep) pool.stopOldestIdle();
        room -= pool.idle;
      }
    }
    clearTimeout(this.#timer);
    this.#timer = this.#pools.size > 0
      ? setTimeout(() => this.#evictIdleWorkers(), MINUTE)
      : setTimeout(() => this.#collectGarbage(), COLLECT_AFTER_MS);
    Deno.unrefTimer(this.#timer);
  }

  /** A full collection pauses the server for a moment, so it waits until no tool is in use. */
  #collectGarbage(): void {
    const { gc } = globalThis as { gc?(options: object): void };
    if (this.#pools.size === 0) gc?.({ type: "major", flavor: "last-resort" });
  }
}
