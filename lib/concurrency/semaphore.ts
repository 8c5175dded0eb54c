import { Failure } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";
import { Queue } from "./queue.ts";

/** Lets a number of calls run at once, and a bounded number wait. */
export class Semaphore {
  readonly #width: number;
  readonly #queue = new Queue<void>();
  #running = 0;

  constructor(width: number) {
    this.#width = width;
  }

  async run<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (this.#running < this.#width) this.#running++;
    else if (this.#queue.length < LIMITS.waitingCalls) await this.#queue.wait(signal);
    else {
      throw new Failure(
        `The server is busy: ${this.#width} calls are running and ${LIMITS.waitingCalls} are ` +
          `waiting, which is the limit. Try again shortly.`,
      );
    }
    try {
      return await work();
    } finally {
      if (!this.#queue.give()) this.#running--;
    }
  }
}
