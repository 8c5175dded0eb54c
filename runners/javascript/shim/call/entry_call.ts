import type { AsyncLocalStorage } from "node:async_hooks";
import { ENTRY_WRAPPER } from "../messages.ts";
import type { Builtins } from "../modules/builtins.ts";
import type { EntryPoint } from "../modules/entry_point.ts";

type Outcome = { value: unknown } | { error: unknown };

/** This is true in the entry point and in all that it starts. Only a wrapped entry point has it. */
let insideEntry: AsyncLocalStorage<boolean> | undefined;
/** The call that loads the tool's files, until a kept-alive tool gets its second. */
let loadingCall: EntryCall | undefined;

/**
 * One run of the entry point. Many scripts end by calling their own `main`, which would do the work
 * twice. So whoever calls first, the source or the runner, starts the one run, always with the real
 * arguments, and every caller gets the result of that run.
 */
export class EntryCall {
  /** How the run ended, once it has. */
  outcome?: Outcome;
  args: unknown[] = [];
  #started?: Outcome;

  /** Returns or throws what the entry point did, calling it only if nobody has. */
  run(entryPoint: EntryPoint): unknown {
    this.#started ??= this.#start(entryPoint);
    if ("error" in this.#started) throw this.#started.error;
    return this.#started.value;
  }

  #start(entryPoint: EntryPoint): Outcome {
    const start = (): unknown => entryPoint(...this.args);
    try {
      const value = insideEntry ? insideEntry.run(true, start) : start();
      if (!(value instanceof Promise)) return this.outcome = { value };
      value.then((value) => this.outcome = { value }, (error) => this.outcome = { error });
      return { value };
    } catch (error) {
      return this.outcome = { error };
    }
  }
}

/** Sets the call that the source joins if it calls its own entry point. */
export function shareWithSource(call: EntryCall | undefined): void {
  loadingCall = call;
}

/** Defines the global that the compiled source wraps its entry point in. Recursion passes through. */
export function installEntryWrapper(builtins: Builtins): void {
  const hooks = builtins.load<typeof import("node:async_hooks")>("async_hooks");
  const storage = insideEntry = new hooks.AsyncLocalStorage();
  const apply = (target: EntryPoint, receiver: unknown, args: unknown[]): unknown =>
    storage.getStore() || !loadingCall
      ? Reflect.apply(target, receiver, args)
      : loadingCall.run((...real) => Reflect.apply(target, receiver, real));
  Object.defineProperty(globalThis, ENTRY_WRAPPER, {
    value: (entry: unknown) => typeof entry === "function" ? new Proxy(entry, { apply }) : entry,
  });
}

/** Returns the values of the entry point's parameters. See `Greeting.order`. */
export function arrange(args: object, context: object, order?: (string | null)[]): unknown[] {
  const valueOf = (name: string): unknown => Object.getOwnPropertyDescriptor(args, name)?.value;
  return order?.map((name) => name === null ? context : valueOf(name)) ?? [args, context];
}
