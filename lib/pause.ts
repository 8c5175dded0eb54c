/** In place of `node:timers/promises`, which would slow the start. */
export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
