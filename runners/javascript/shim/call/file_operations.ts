import type { Builtins } from "../modules/builtins.ts";

type Operation = (...args: unknown[]) => unknown;
type Holder = Record<string, unknown>;

/**
 * Counts the file operations that are under way, so that a call can wait for a write that the tool
 * did not await, as Node does before it exits. Timers and sockets are left out, because they may
 * never end. Streams need no code of their own: they work through these same functions.
 */
export class FileOperations {
  readonly #builtins: Builtins;
  #pending = 0;
  #handlesTracked = false;
  #onIdle?: () => void;
  /** Waits for a turn of the event loop. It is set only for a tool that can reach files. */
  #nextTurn?: (callback: () => void) => unknown;

  constructor(builtins: Builtins) {
    this.#builtins = builtins;
  }

  /** `code` is the tool's own. One that does not name `Deno` is spared the cost of a timer. */
  trackDeno(code: string): void {
    const subtle = code.includes("subtle") && SubtleCrypto.prototype;
    if (subtle) this.#wrap(subtle, Object.keys(subtle));
    if (!code.includes("Deno")) return;
    this.#enable();
    for (const holder of [Deno, Deno.FsFile.prototype]) this.#wrap(holder, namesWithSync(holder));
  }

  /** This must come before any of these modules is loaded for the tool. */
  trackModules(): void {
    // These two work on other threads, and are often a step on the way to a file.
    for (const name of ["zlib", "crypto"]) {
      this.#builtins.patch(name, (exports) => this.#wrap(exports, namesWithSync(exports)));
    }
    this.#builtins.patch("fs", (fs) => {
      this.#enable();
      this.#wrap(fs, namesWithSync(fs));
      this.#wrap(fs.promises as Holder, Object.keys(fs.promises as Holder));
    });
  }

  /** Resolves once a whole turn of the event loop has left no operation under way. */
  async settle(): Promise<void> {
    while (this.#nextTurn) {
      await new Promise<void>(this.#nextTurn);
      if (this.#pending === 0) return;
      await new Promise<void>((resolve) => this.#onIdle = resolve);
    }
  }

  #enable(): void {
    this.#nextTurn ??= this.#builtins.load<typeof import("node:timers")>("timers").setImmediate;
  }

  #wrap(holder: object, names: string[]): void {
    for (const name of names) {
      const { value } = Object.getOwnPropertyDescriptor(holder, name) ?? {};
      if (typeof value !== "function") continue;
      // A proxy keeps the function's own properties, which `util.promisify` reads.
      const counted = new Proxy(value, { apply: (...call) => this.#count(...call) });
      Reflect.defineProperty(holder, name, { value: counted });
    }
  }

  #count(operation: Operation, receiver: unknown, args: unknown[]): unknown {
    let ended = false;
    const end = (): void => {
      if (!ended && --this.#pending === 0) this.#onIdle?.();
      ended = true;
    };
    const callback = args.at(-1);
    if (typeof callback === "function") {
      args[args.length - 1] = function (this: unknown, ...results: unknown[]): unknown {
        end();
        return Reflect.apply(callback, this, results);
      };
    }
    this.#pending++;
    try {
      const result = Reflect.apply(operation, receiver, args);
      if (result instanceof Promise) return result.then((v) => this.#trackHandle(v)).finally(end);
      if (typeof callback !== "function") end();
      return result;
    } catch (error) {
      end();
      throw error;
    }
  }

  /** `node:fs` does not export the class of its file handles, so the first one leads to it. */
  #trackHandle(value: unknown): unknown {
    const prototype = Object(value) === value && Object.getPrototypeOf(value);
    if (!this.#handlesTracked && prototype && Object.hasOwn(prototype, "readableWebStream")) {
      this.#handlesTracked = true;
      this.#wrap(
        prototype,
        Object.getOwnPropertyNames(prototype).filter((n) => n !== "constructor"),
      );
    }
    return value;
  }
}

/** An asynchronous function has a blocking twin exactly when its work is sure to end. */
function namesWithSync(holder: object): string[] {
  return Object.getOwnPropertyNames(holder).filter((name) => `${name}Sync` in holder);
}
