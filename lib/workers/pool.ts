import type { Fault } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import { CANCELLED } from "./faults.ts";
import type { Recipe } from "./spec.ts";
import { Queue } from "../concurrency/queue.ts";
import { ToolWorker } from "./worker.ts";

/** A worker that has been on one call this long is not about to come free. */
const SLOW_MS = 20;
/** Under steady load, this many workers let one call's clean-up overlap the next call. */
const STEADY = 4;

/** The workers of one recipe. It grows only when calls have to wait. */
export class Pool {
  lastUsed = performance.now();
  readonly #recipe: Recipe;
  readonly #onChange: () => void;
  readonly #queue = new Queue<ToolWorker>();
  readonly #workers = new Set<ToolWorker>();
  readonly #idle: ToolWorker[] = [];
  readonly #takenAt = new Map<ToolWorker, number>();
  readonly #lives = new Set<Promise<void>>();
  #starting = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #retired = false;
  #stoppedBy?: Fault;

  /** `onChange` hears of each worker that has started or ended. */
  constructor(recipe: Recipe, onChange: () => void) {
    this.#recipe = recipe;
    this.#onChange = onChange;
  }

  get idle(): number {
    return this.#idle.length;
  }

  get empty(): boolean {
    return this.#lives.size === 0 && this.#queue.length === 0;
  }

  /** Starts a worker ahead of the first call. */
  warm(): void {
    if (this.#size === 0 && !this.#retired) this.#start();
  }

  /** A clean worker, which the caller gives back with `release`. */
  async take(signal?: AbortSignal): Promise<ToolWorker> {
    if (this.#stoppedBy) throw new Failure(this.#stoppedBy.message);
    this.lastUsed = performance.now();
    let worker = this.#idle.pop();
    while (!worker?.alive) {
      worker = this.#idle.pop();
      if (worker) continue;
      const turn = this.#queue.wait(signal);
      this.#grow();
      worker = await turn;
    }
    this.#takenAt.set(worker, performance.now());
    return worker;
  }

  async release(worker: ToolWorker): Promise<void> {
    const clean = await worker.reset();
    this.#takenAt.delete(worker);
    if (clean) this.#offer(worker);
  }

  /** Ends one idle worker. */
  shrink(): void {
    this.#idle.shift()?.stop(CANCELLED);
  }

  /** Calls under way finish; no worker is kept after them. */
  retire(): void {
    this.#retired = true;
    while (this.idle > 0) this.shrink();
  }

  /** Ends every call and every worker. */
  async stop(fault: Fault): Promise<void> {
    this.#stoppedBy = fault;
    clearTimeout(this.#timer);
    this.#queue.fail(new Failure(fault.message));
    for (const worker of this.#workers) worker.stop(fault);
    await Promise.all(this.#lives);
  }

  get #size(): number {
    return this.#lives.size;
  }

  #offer(worker: ToolWorker): void {
    if (this.#queue.give(worker)) return;
    if (this.#retired || this.idle >= STEADY) worker.stop(CANCELLED);
    else this.#idle.push(worker);
  }

  /** Quick calls share a few workers. Slow ones double the pool until none of them waits. */
  #grow(): void {
    if (this.#queue.length === 0) return;
    const now = performance.now();
    const slow = [...this.#takenAt.values()].filter((at) => now - at >= SLOW_MS).length;
    const steady = this.#starting === 0 && this.#size < STEADY;
    const wanted = steady ? 1 : slow === this.#size - this.#starting ? slow : 0;
    const room = (this.#recipe.keepAlive ? 1 : LIMITS.runningCalls) - this.#size;
    const count = Math.min(room, Math.min(wanted, this.#queue.length) - this.#starting);
    for (let i = 0; i < count; i++) this.#start();
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#grow();
    }, SLOW_MS);
  }

  #start(): void {
    this.#starting++;
    const life = this.#live().finally(() => {
      this.#lives.delete(life);
      this.#grow();
      this.#onChange();
    });
    this.#lives.add(life);
  }

  async #live(): Promise<void> {
    let worker: ToolWorker | undefined;
    try {
      worker = await ToolWorker.launch(await this.#recipe.spec());
      this.#workers.add(worker);
      if (this.#stoppedBy) worker.stop(this.#stoppedBy);
      await worker.started();
      this.#offer(worker);
    } catch (error) {
      this.#queue.fail(error);
    }
    this.#starting--;
    if (!worker) return;
    this.#onChange();
    await worker.ended;
    this.#workers.delete(worker);
    if (this.#idle.includes(worker)) this.#idle.splice(this.#idle.indexOf(worker), 1);
  }
}
