import { Failure } from "../errors/failure.ts";
import { LIMITS } from "../product/limits.ts";

/** Counts calls from their arrival to their end, and refuses one that would wait past the limit. */
export class CallLimit {
  readonly #running: number;
  #calls = 0;

  /** `running` is how many of the calls can run at once. */
  constructor(running: number) {
    this.#running = running;
  }

  async admit<T>(call: () => Promise<T>): Promise<T> {
    if (this.#calls >= this.#running + LIMITS.waitingCalls) {
      throw new Failure(
        `The server is busy: up to ${this.#running} calls are running and ${LIMITS.waitingCalls} ` +
          `are waiting, which is the limit. Try again shortly.`,
        { code: "over_limit" },
      );
    }
    this.#calls++;
    try {
      return await call();
    } finally {
      this.#calls--;
    }
  }
}
