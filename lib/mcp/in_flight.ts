import { delay } from "../concurrency/delay.ts";

/** The work under way, which a server waits for before it stops. */
export class InFlight {
  readonly #works = new Set<Promise<unknown>>();

  async track<T>(work: Promise<T>): Promise<T> {
    this.#works.add(work);
    try {
      return await work;
    } finally {
      this.#works.delete(work);
    }
  }

  async drained(): Promise<void> {
    do {
      await Promise.allSettled(this.#works);
      // The SDK takes some turns to pass a request on, and more to send its answer.
      await delay(0);
    } while (this.#works.size);
  }
}
