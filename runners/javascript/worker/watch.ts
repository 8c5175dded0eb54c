import { differs, isInspectable, neighbours, type Snapshot, snapshot } from "./snapshot.ts";

const { apply, defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { hasOwn, is } = Object;

/** Called with each object just before it is first recorded. */
export type Prepare = (object: object) => void;

/**
 * Tells whether shared objects have changed. Comparing all of Deno's would take several
 * milliseconds, so one behind a getter is recorded only when code first asks for it.
 */
export class Watch {
  readonly #known = new Set<object>();
  readonly #snapshots: Snapshot[] = [];
  readonly #samples: { read: () => unknown; value: unknown }[] = [];
  readonly #prepare: Prepare;
  #spoilt = false;
  #trusting = false;

  constructor(prepare: Prepare) {
    this.#prepare = prepare;
  }

  /** Notes a change that no comparison would find. */
  spoil(): void {
    if (!this.#trusting) this.#spoilt = true;
  }

  changed(): boolean {
    for (let i = 0; i < this.#snapshots.length && !this.#spoilt; i++) {
      this.#spoilt = differs(this.#snapshots[i]);
    }
    for (let i = 0; i < this.#samples.length && !this.#spoilt; i++) {
      this.#spoilt = !is(this.#samples[i].read(), this.#samples[i].value);
    }
    return this.#spoilt;
  }

  /** Runs a step of the runtime's own lazy loading, whose changes are not the tool's. */
  trust<T>(load: () => T): T {
    if (this.#trusting || this.changed()) return load();
    this.#trusting = true;
    try {
      return load();
    } finally {
      this.#trusting = false;
      for (const [index, old] of this.#snapshots.entries()) {
        if (!differs(old)) continue;
        this.#snapshots[index] = snapshot(old.object);
        this.add(neighbours(this.#snapshots[index]));
      }
    }
  }

  /** Records these values and all that they lead to. `hookGetters` is off for the language's own. */
  add(values: unknown[], hookGetters: boolean = true): void {
    if (this.#spoilt) return;
    for (const value of values) {
      if (!isInspectable(value) || this.#known.has(value)) continue;
      this.#known.add(value);
      this.#prepare(value);
      // A prototype's accessors serve instances, which end with the call.
      if (hookGetters && !hasOwn(value, "constructor")) this.#hookAccessors(value);
      const taken = snapshot(value);
      this.#snapshots.push(taken);
      this.add(neighbours(taken), hookGetters);
    }
  }

  /** Puts a plain property behind a getter, so that its value is recorded on first use. */
  defer(object: object, key: PropertyKey): void {
    const { value, enumerable, writable } = getOwnPropertyDescriptor(object, key)!;
    const get = (): unknown => value;
    const set = function (this: object, value: unknown): void {
      defineProperty(this, key, { value, enumerable, writable, configurable: true });
    };
    this.#known.add(get);
    defineProperty(object, key, { get, set: writable ? set : undefined });
  }

  #hookAccessors(object: object): void {
    for (const key of ownKeys(object)) {
      const { get, set, configurable } = getOwnPropertyDescriptor(object, key)!;
      if (!configurable && get) this.#sample(() => apply(get, object, []));
      if (!configurable || !(get || set)) continue;
      defineProperty(object, key, { get: get && this.#getter(get), set: set && this.#setter(set) });
    }
  }

  /** An accessor that cannot be hooked is compared by the value that it gives, if that is steady. */
  #sample(read: () => unknown): void {
    try {
      const value = read();
      if (!is(value, read())) return;
      this.#samples.push({ read, value });
      this.add([value]);
    } catch {
      // It gives the tool nothing either.
    }
  }

  #getter(get: () => unknown): () => unknown {
    // A getter that this class made is known to load nothing.
    let loaded = this.#known.has(get);
    let last: unknown;
    const read = (receiver: unknown): unknown => {
      const value = loaded ? apply(get, receiver, []) : this.trust(() => apply(get, receiver, []));
      loaded = true;
      if (value !== last && !this.#spoilt) this.#addLate(last = value);
      return value;
    };
    return function (this: unknown) {
      return read(this);
    };
  }

  #setter(set: (value: unknown) => void): (value: unknown) => void {
    const spoil = (receiver: object): unknown => this.#known.has(receiver) && this.spoil();
    return function (this: object, value) {
      spoil(this);
      apply(set, this, [value]);
    };
  }

  #addLate(value: unknown): void {
    try {
      this.add([value]);
    } catch {
      // The tool has broken a built-in that recording needs.
      this.#spoilt = true;
    }
  }
}
