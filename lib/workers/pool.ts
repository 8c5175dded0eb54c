import type { Fault } from "../../runners/wire.ts";
import { Semaphore } from "../concurrency/semaphore.ts";
import { WaitQueue } from "../concurrency/wait_queue.ts";
import { Failure } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import type { Arguments } from "./arguments.ts";
import { CANCELLED } from "./faults.ts";
import type { Outcome } from "./outcome.ts";
import { runOnWorker, type RunOptions } from "./run.ts";
import type { PoolConfig } from "./spec.ts";
import { ToolWorker } from "./worker.ts";

/** A worker that has been on one call for this long is not about to come free. */
const SLOW_MS = 20;
/** Under steady load, this many workers let one call's clean-up overlap the next call. */
const STEADY_WORKERS = 4;

/** What the pools of one server share. */
export interface PoolContext {
  /** A call holds one of these slots while it runs. */
  running: Semaphore;
  /** A worker holds one of these slots while its process starts. */
  starting: Semaphore;
  /** This is called whenever a worker has started or ended. */
  onChange(): void;
}

/** The workers of one revision of one tool. The pool grows only when calls have to wait. */
export class Pool {
  lastUsed = performance.now();
  readonly #config: PoolConfig;
  readonly #context: PoolContext;
  readonly #queue = new WaitQueue<ToolWorker>();
  /** The calls of a kept-alive tool take turns here, since it has only one worker. */
  readonly #turns = new Semaphore(1);
  readonly #workers = new Set<ToolWorker>();
  readonly #idle: ToolWorker[] = [];
  readonly #busySince = new Map<ToolWorker, number>();
  /** There is one promise for each worker, from before its launch until it has ended. */
  readonly #lifetimes = new Set<Promise<void>>();
  #calls = 0;
  #starting = 0;
  #growTimer?: ReturnType<typeof setTimeout>;
  #retired = false;
  #stoppedBy?: Fault;

  constructor(config: PoolConfig, context: PoolContext) {
    this.#config = config;
    this.#context = context;
  }

  /** Counts the idle workers that could be ended, which excludes one whose state a call awaits. */
  get idle(): number {
    return this.#config.keepAlive && this.#calls > 0 ? 0 : this.#idle.length;
  }

  get unused(): boolean {
    return this.#size === 0 && this.#calls === 0;
  }

  /** Starts a worker ahead of the first call. */
  warm(): void {
    if (this.#size === 0 && !this.#retired) this.#addWorker();
  }

  /**
   * Runs one call. It waits for its own tool first and for a running slot last, so that calls of a
   * busy tool keep no other tool waiting. It never holds a worker while it waits for a slot, since
   * the calls that hold the slots may need that worker for their nested calls.
   */
  async run(args: Arguments, options: RunOptions): Promise<Outcome> {
    const { signal, needsNoSlot } = options;
    const run = (): Promise<Outcome> => this.#runOnFreeWorker(args, options);
    const runInSlot = async (): Promise<Outcome> => {
      if (this.#size === this.#starting) this.#offer(await this.#acquire(signal));
      return await this.#context.running.run(run, signal);
    };
    this.#calls++;
    try {
      if (needsNoSlot) return await run();
      return await (this.#config.keepAlive ? this.#turns.run(runInSlot, signal) : runInSlot());
    } finally {
      this.#calls--;
      if (this.#retired) this.retire();
    }
  }

  stopOldestIdle(): void {
    this.#idle.shift()?.stop(CANCELLED);
  }

  /** Lets the calls that have arrived finish, and keeps no worker after them. */
  retire(): void {
    this.#retired = true;
    while (this.#calls === 0 && this.idle > 0) this.stopOldestIdle();
  }

  /** Ends every call and every worker. */
  async stop(fault: Fault): Promise<void> {
    this.#stoppedBy = fault;
    clearTimeout(this.#growTimer);
    this.#queue.rejectAll(failureFor(fault));
    for (const worker of this.#workers) worker.stop(fault);
    await Promise.all(this.#lifetimes);
  }

  get #size(): number {
    return this.#lifetimes.size;
  }

  async #runOnFreeWorker(args: Arguments, options: RunOptions): Promise<Outcome> {
    const worker = await this.#acquire(options.signal);
    this.#busySince.set(worker, performance.now());
    let outcome: Outcome | undefined;
    try {
      return outcome = await runOnWorker(worker, args, options);
    } finally {
      // The caller gets its reply without waiting for the clean-up.
      this.#release(worker, outcome !== undefined && "json" in outcome);
    }
  }

  async #acquire(signal?: AbortSignal): Promise<ToolWorker> {
    this.lastUsed = performance.now();
    for (;;) {
      if (this.#stoppedBy) throw failureFor(this.#stoppedBy);
      let worker = this.#idle.pop();
      if (!worker) {
        const next = this.#queue.wait(signal);
        this.#grow();
        worker = await next;
      }
      if (worker.alive) return worker;
    }
  }

  async #release(worker: ToolWorker, succeeded: boolean): Promise<void> {
    // More workers would not speed up a clean-up, which needs only the CPU.
    this.#busySince.delete(worker);
    if (await worker.reset()) return this.#offer(worker);
    // Some processes take only one call. Their next call should not have to wait for a start.
    const isNeeded = succeeded && !this.#retired && !this.#stoppedBy && !this.#config.keepAlive;
    if (isNeeded && this.#idle.length + this.#starting === 0) this.#addWorker();
  }

  #offer(worker: ToolWorker): void {
    if (this.#queue.resolveFirst(worker)) return;
    const needless = (this.#retired && this.#calls === 0) || this.#idle.length >= STEADY_WORKERS;
    if (needless) worker.stop(CANCELLED);
    else this.#idle.push(worker);
  }

  /** Quick calls share a few workers. Slow ones double the pool until none of them waits. */
  #grow(): void {
    if (this.#queue.length === 0) return;
    const now = performance.now();
    const slow = [...this.#busySince.values()].filter((since) => now - since >= SLOW_MS).length;
    const allSlow = slow === this.#size - this.#starting;
    const belowSteady = this.#starting === 0 && this.#size < STEADY_WORKERS;
    const wanted = belowSteady ? 1 : allSlow ? slow : 0;
    const room = (this.#config.keepAlive ? 1 : LIMITS.runningCalls + LIMITS.jobs) - this.#size;
    const count = Math.min(room, Math.min(wanted, this.#queue.length) - this.#starting);
    for (let i = 0; i < count; i++) this.#addWorker();
    this.#growTimer ??= setTimeout(() => {
      this.#growTimer = undefined;
      this.#grow();
    }, SLOW_MS);
  }

  #addWorker(): void {
    const lifetime = this.#superviseWorker().finally(() => {
      this.#lifetimes.delete(lifetime);
      this.#grow();
      this.#context.onChange();
    });
    this.#lifetimes.add(lifetime);
  }

  /** Starts a worker and waits for its end. If it cannot start, the waiting calls fail. */
  async #superviseWorker(): Promise<void> {
    let worker: ToolWorker | undefined;
    this.#starting++;
    try {
      const spec = await this.#config.spec();
      await this.#context.starting.run(async () => {
        if (this.#stoppedBy) return;
        worker = await ToolWorker.launch(spec);
        this.#workers.add(worker);
        if (this.#stoppedBy) worker.stop(this.#stoppedBy);
        await worker.started();
      });
      if (worker) this.#offer(worker);
    } catch (error) {
      this.#queue.rejectAll(error);
    }
    this.#starting--;
    if (!worker) return;
    this.#context.onChange();
    await worker.ended;
    this.#workers.delete(worker);
    if (this.#idle.includes(worker)) this.#idle.splice(this.#idle.indexOf(worker), 1);
  }
}

function failureFor(fault: Fault): Failure {
  return new Failure(fault.message, { code: fault === CANCELLED ? "cancelled" : "not_allowed" });
}
