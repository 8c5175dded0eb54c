/** This stands in for `node:timers/promises`, because loading that module slows start-up. */
export function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
