/** Waits for `work`, but no longer than `ms`. The work itself goes on. */
export async function atMost<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), ms);
  return await Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}
