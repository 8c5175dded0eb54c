import { WaitQueue } from "./wait_queue.ts";

/** Lets a fixed number of tasks run at once. The others wait, and start in the order they came. */
export class Semaphore {
  readonly #queue = new WaitQueue<void>();
  #permits: number;

  constructor(permits: number) {
    this.#permits = permits;
  }

  async run<T>(task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (this.#permits > 0) this.#permits--;
    else await this.#queue.wait(signal);
    try {
      return await task();
    } finally {
      if (!this.#queue.resolveFirst()) this.#permits++;
    }
  }
}
