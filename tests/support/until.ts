import { delay } from "../../lib/concurrency/delay.ts";

/** Waits for a condition to hold, and returns its value. */
export async function until(condition, what = String(condition), ms = 20_000) {
  const deadline = Date.now() + ms;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await delay(20);
  }
}
