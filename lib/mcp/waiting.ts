import { delay } from "../concurrency/delay.ts";

/** Resolves when the process is asked to end. A second request ends it at once. */
export function stopRequested(): Promise<void> {
  const signals: Deno.Signal[] = Deno.build.os === "windows"
    ? ["SIGINT", "SIGBREAK"]
    : ["SIGINT", "SIGTERM", "SIGHUP"];
  let asked = false;
  return new Promise((resolve) => {
    const onSignal = (): void => {
      if (asked) Deno.exit(1);
      asked = true;
      resolve();
    };
    for (const signal of signals) Deno.addSignalListener(signal, onSignal);
  });
}

/** Waits for `work`, but no longer than `ms`. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  const late = Promise.withResolvers<void>();
  const timer = setTimeout(late.resolve, ms);
  await Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}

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
