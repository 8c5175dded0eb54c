type Callable = (...args: unknown[]) => unknown;

/**
 * Makes every read of a clock call `onRead`, until `traps` is disposed. Packages often keep these
 * functions without calling them, so the stand-ins stay in place and then only pass calls on.
 */
export function trapClocks(traps: DisposableStack, process: object, onRead: () => void): void {
  const read = (): void => void (traps.disposed || isLodashAlone() || onRead());
  const watched = (original: Callable): Callable =>
    new Proxy(original, { apply: (...call) => (read(), Reflect.apply(...call)) });
  const watch = (holder: object, names: string[]): void => {
    for (const name of names) Reflect.set(holder, name, watched(Reflect.get(holder, name)));
  };
  watch(Date, ["now"]);
  watch(Performance.prototype, ["now"]);
  watch(Temporal.Now, Object.getOwnPropertyNames(Temporal.Now).filter((n) => n !== "timeZoneId"));
  watch(Reflect.get(process, "hrtime"), ["bigint"]);
  watch(process, ["hrtime", "uptime"]);
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (original) => (read(), original()),
    construct(original, args, target): object {
      if (args.length === 0) read();
      // The engine is much quicker when it is not handed the proxy.
      return Reflect.construct(original, args, target === Date ? original : target);
    },
  });
}

/** As it loads, Lodash times its own calls, only to skip some work when they come quickly. */
function isLodashAlone(): boolean {
  const packages = new Error().stack?.match(/(?<=\/node_modules\/)[^/]+(?!.*\/node_modules\/)/g);
  return packages?.every((name) => /^lodash(-es|\.\w+)?$/.test(name)) ?? false;
}
