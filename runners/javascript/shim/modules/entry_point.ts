export type EntryPoint = (...args: unknown[]) => unknown;

/** What running the entry file gives: its ES exports, with `TOP_LEVEL`, and its `module.exports`. */
export interface EntryExports {
  namespace: Record<string, unknown>;
  exports?: unknown;
}

export type RunEntry = () => Promise<EntryExports>;

type Holder = Record<string, unknown> | undefined;

/** The export through which an entry file hands over a function that it does not export itself. */
const TOP_LEVEL = "$toolkiln";

/** Appends the code that hands over the top-level variable `name`, whether or not there is one. */
export function exposeTopLevel(code: string, name: string, format: "module" | "commonjs"): string {
  const value = isVariableName(name)
    ? `typeof ${name} === "undefined" ? undefined : ${name}`
    : "undefined";
  return format === "module"
    ? `${code}\n;export const ${TOP_LEVEL} = ${value};`
    : `${code}\n;return { ${TOP_LEVEL}: ${value} };`;
}

function isVariableName(name: string): boolean {
  if (!/^[\w$\x80-\uffff]+$/.test(name)) return false;
  try {
    // The compiler knows which of these are names.
    new Function(`"use strict"; async () => { let ${name}; }`);
    return true;
  } catch {
    return false;
  }
}

/** Finds the function to call, among all the ways in which a file can offer one. */
export function findEntryPoint({ namespace, exports }: EntryExports, name: string): EntryPoint {
  const fallbacks = [namespace.default, (exports as Holder)?.default, exports];
  const found = [
    ...[namespace, exports].map((holder) => [holder, (holder as Holder)?.[name]]),
    [undefined, namespace[TOP_LEVEL]],
    ...fallbacks.map((holder) => [holder, (holder as Holder)?.[name]]),
    ...fallbacks.map((value) => [undefined, mayStandFor(value, name) && value]),
  ].find(([, value]) => typeof value === "function");
  if (found) return (...args) => Reflect.apply(found[1] as EntryPoint, found[0], args);
  throw new TypeError(`The source has no function "${name}". Define it, or set "entry_point".`);
}

/** A default export is the entry point unless the entry names another function. */
function mayStandFor(value: unknown, name: string): boolean {
  return name === "main" || name === "default" || (value as Holder)?.name === name;
}
