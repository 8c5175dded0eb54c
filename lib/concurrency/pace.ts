const SLICE_MS = 4;

/**
 * Returns a function to await at each step of a long loop of blocking work. It lets the event loop
 * turn every few milliseconds, and otherwise costs almost nothing.
 */
export function makePacer(): () => Promise<void> | undefined {
  let until = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < until) return undefined;
    return new Promise<void>(setImmediate).then(() => void (until = performance.now() + SLICE_MS));
  };
}
