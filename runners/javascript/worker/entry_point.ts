import { TOP_LEVEL } from "./forms.ts";

type Holder = Record<string, unknown> | undefined;

/** The function to call, among all the ways in which a file can offer one. */
export function entryPointOf(
  { namespace, exports }: { namespace: Record<string, unknown>; exports: unknown },
  name: string,
): (...args: unknown[]) => unknown {
  const fallbacks = [namespace.default, (exports as Holder)?.default, exports];
  const found = [
    ...[namespace, exports].map((holder) => [holder, (holder as Holder)?.[name]]),
    [undefined, namespace[TOP_LEVEL]],
    ...fallbacks.map((holder) => [holder, (holder as Holder)?.[name]]),
    ...fallbacks.map((value) => [undefined, mayStandFor(value, name) && value]),
  ].find(([, value]) => typeof value === "function");
  if (found) return (...args) => Reflect.apply(found[1] as () => unknown, found[0], args);
  throw new TypeError(`The source has no function "${name}". Define it, or set "entry_point".`);
}

function mayStandFor(value: unknown, name: string): boolean {
  return name === "main" || name === "default" || (value as Holder)?.name === name;
}
