import { cancelled } from "../errors/failure.ts";

interface Waiter<T> {
  resolve(value: T): void;
  reject(error: unknown): void;
}

/** Callers that wait their turn for something, and leave the line when they are cancelled. */
export class Queue<T> {
  readonly #waiters = new Set<Waiter<T>>();

  get length(): number {
    return this.#waiters.size;
  }

  async wait(signal?: AbortSignal): Promise<T> {
    const waiter = Promise.withResolvers<T>();
    const leave = (): void => {
      if (this.#waiters.delete(waiter)) waiter.reject(cancelled());
    };
    this.#waiters.add(waiter);
    if (signal?.aborted) leave();
    signal?.addEventListener("abort", leave);
    try {
      return await waiter.promise;
    } finally {
      signal?.removeEventListener("abort", leave);
    }
  }

  /** Hands `value` to the first in line, and tells whether there was one. */
  give(value: T): boolean {
    const [first] = this.#waiters;
    first?.resolve(value);
    return this.#waiters.delete(first);
  }

  fail(error: unknown): void {
    for (const waiter of this.#waiters) waiter.reject(error);
    this.#waiters.clear();
  }
}
