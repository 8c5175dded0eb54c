import type { Fault } from "../../runners/wire.ts";
import { CANCELLED } from "./faults.ts";
import type { Recipe } from "./job.ts";
import { Pool } from "./pool.ts";

const MINUTE = 60_000;
/** A kept-alive worker holds state that its tool wants, so it is given more room and time. */
const KEPT = [
  { keepAlive: false, workers: 12, ms: 5 * MINUTE },
  { keepAlive: true, workers: 32, ms: 60 * MINUTE },
];

/** Every pool of a server. Ends idle workers, those unused for longest first. */
export class Pools {
  readonly #pools = new Map<Recipe, Pool>();
  #timer?: ReturnType<typeof setTimeout>;

  of(recipe: Recipe): Pool {
    let pool = this.#pools.get(recipe);
    if (!pool) this.#pools.set(recipe, pool = new Pool(recipe, () => this.#trim()));
    return pool;
  }

  retire(recipe: Recipe): void {
    this.#pools.get(recipe)?.retire();
  }

  async stop(recipe: Recipe, fault: Fault): Promise<void> {
    await this.#pools.get(recipe)?.stop(fault);
  }

  async close(): Promise<void> {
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
    if (this.#pools.size > 0) this.#timer = setTimeout(() => this.#trim(), MINUTE);
  }
}
