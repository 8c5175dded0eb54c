import { core, INTERNAL } from "../internals.ts";

// Tool code may have replaced any built-in by the time that a comparison runs.
const { ownKeys, getOwnPropertyDescriptor, getPrototypeOf, isExtensible, apply } = Reflect;
const { is } = Object;
const { isView } = ArrayBuffer;
const mapEntries = Map.prototype.forEach;
const setEntries = Set.prototype.forEach;

/** An object as it was: its own properties, its prototype, and its entries if it has any. */
export interface Snapshot {
  object: object;
  prototype: object | null;
  extensible: boolean;
  keys: PropertyKey[];
  properties: PropertyDescriptor[];
  entries?: unknown[];
  /** It is a function with only `length` and `name`, as most shared objects are. */
  bare: boolean;
}

/** Whether a value can hold properties, and they can be read without running code. */
export function isInspectable(value: unknown): value is object {
  return (typeof value === "function" || (typeof value === "object" && value !== null)) &&
    !isView(value) && !core.isProxy(value);
}

function entriesOf(object: object): unknown[] {
  const entries: unknown[] = [];
  const add = (value: unknown, key: unknown): number => entries.push(key, value);
  apply(core.isMap(object) ? mapEntries : setEntries, object, [add]);
  return entries;
}

export function snapshot(object: object): Snapshot {
  const keys = ownKeys(object);
  return {
    object,
    prototype: getPrototypeOf(object),
    extensible: isExtensible(object),
    keys,
    properties: keys.map((key) => getOwnPropertyDescriptor(object, key)!),
    entries: core.isMap(object) || core.isSet(object) ? entriesOf(object) : undefined,
    bare: typeof object === "function" && keys.length === 2 && keys[0] === "length" &&
      keys[1] === "name",
  };
}

/** What a snapshot's object leads to without running a getter. */
export function neighbours({ keys, properties, prototype, entries = [] }: Snapshot): unknown[] {
  const values = properties.map(({ value }, index) => keys[index] === INTERNAL ? null : value);
  return [...values, ...entries, prototype];
}

export function differs(
  { object, prototype, extensible, keys, properties, entries, bare }: Snapshot,
): boolean {
  if (getPrototypeOf(object) !== prototype || isExtensible(object) !== extensible) return true;
  if (ownKeys(object).length !== keys.length) return true;
  if (bare) {
    // Their descriptors take several times longer to read than their values.
    const { length, name } = object as () => void;
    return length !== properties[0].value || name !== properties[1].value;
  }
  for (let i = 0; i < keys.length; i++) {
    const now = getOwnPropertyDescriptor(object, keys[i]);
    const then = properties[i];
    if (
      now === undefined || !is(now.value, then.value) || now.get !== then.get ||
      now.set !== then.set || now.writable !== then.writable ||
      now.enumerable !== then.enumerable || now.configurable !== then.configurable
    ) return true;
  }
  if (entries === undefined) return false;
  const now = entriesOf(object);
  return now.length !== entries.length || now.some((entry, i) => !is(entry, entries[i]));
}
