import { cancelled } from "../errors/failure.ts";

interface Waiter<T> {
  resolve(value: T): void;
  reject(error: unknown): void;
}

/** Callers wait here for a value, first come first served. An aborted signal ends the wait. */
export class WaitQueue<T> {
  readonly #waiters = new Set<Waiter<T>>();

  get length(): number {
    return this.#waiters.size;
  }

  async wait(signal?: AbortSignal): Promise<T> {
    const waiter = Promise.withResolvers<T>();
    const cancel = (): void => {
      if (this.#waiters.delete(waiter)) waiter.reject(cancelled());
    };
    this.#waiters.add(waiter);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    try {
      return await waiter.promise;
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Hands `value` to the first waiter, and tells whether there was one. */
  resolveFirst(value: T): boolean {
    const [first] = this.#waiters;
    first?.resolve(value);
    return this.#waiters.delete(first);
  }

  rejectAll(error: unknown): void {
    for (const waiter of this.#waiters) waiter.reject(error);
    this.#waiters.clear();
  }
}
