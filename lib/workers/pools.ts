import type { Fault } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import { CANCELLED } from "./faults.ts";
import type { Recipe } from "./spec.ts";
import { Pool } from "./pool.ts";

const MINUTE = 60_000;
const QUIET_MS = 5_000;
/** A kept-alive worker holds state that its tool wants, so it is given more room and time. */
const KEPT = [
  { keepAlive: false, workers: 12, ms: 5 * MINUTE },
  { keepAlive: true, workers: 32, ms: 60 * MINUTE },
];

/** Every pool of a server. Ends idle workers, those unused for longest first. */
export class Pools {
  readonly #pools = new Map<Recipe, Pool>();
  #timer?: ReturnType<typeof setTimeout>;
  #closed = false;

  constructor() {
    this.#trim();
  }

  of(recipe: Recipe): Pool {
    if (this.#closed) throw new Failure("The server is stopping.");
    let pool = this.#pools.get(recipe);
    if (!pool) this.#pools.set(recipe, pool = new Pool(recipe, () => this.#trim()));
    return pool;
  }

  recipes(): Iterable<Recipe> {
    return this.#pools.keys();
  }

  retire(recipe: Recipe): void {
    this.#pools.get(recipe)?.retire();
  }

  async stop(recipe: Recipe, fault: Fault): Promise<void> {
    await this.#pools.get(recipe)?.stop(fault);
  }

  /** Ends a recipe's workers. Its next call starts anew. */
  async end(recipe: Recipe): Promise<void> {
    await this.stop(recipe, CANCELLED);
    this.#pools.delete(recipe);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#pools.values()].map((pool) => pool.stop(CANCELLED)));
    clearTimeout(this.#timer);
  }

  #trim(): void {
    for (const [recipe, pool] of this.#pools) if (pool.empty) this.#pools.delete(recipe);
    const newestFirst = [...this.#pools].sort(([, a], [, b]) => b.lastUsed - a.lastUsed);
    for (const { keepAlive, workers, ms } of KEPT) {
      let room = workers;
      for (const [recipe, pool] of newestFirst) {
        if (recipe.keepAlive !== keepAlive) continue;
        const keep = performance.now() - pool.lastUsed < ms ? room : 0;
        while (pool.idle > keep) pool.shrink();
        room -= pool.idle;
      }
    }
    clearTimeout(this.#timer);
    this.#timer = this.#pools.size > 0
      ? setTimeout(() => this.#trim(), MINUTE)
      : setTimeout(() => this.#giveBackMemory(), QUIET_MS);
    Deno.unrefTimer(this.#timer);
  }

  /** This stops the server for a moment, so it waits until no tool is in use. */
  #giveBackMemory(): void {
    const { gc } = globalThis as { gc?(options: object): void };
    if (this.#pools.size === 0) gc?.({ type: "major", flavor: "last-resort" });
  }
}
