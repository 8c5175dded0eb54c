/** In place of `node:timers/promises`, which would slow the start. */
export function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
