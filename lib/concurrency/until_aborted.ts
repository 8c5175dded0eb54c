/** Waits for `work`, or gives nothing once `signal` has fired. The work itself goes on. */
export async function untilAborted<T>(
  signal: AbortSignal,
  work: Promise<T>,
): Promise<T | undefined> {
  const aborted = Promise.withResolvers<undefined>();
  const stop = (): void => aborted.resolve(undefined);
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  return await Promise.race([work, aborted.promise])
    .finally(() => signal.removeEventListener("abort", stop));
}
