/*
 * Node-API add-ons. Native code passes by Deno's permissions, so only the kernel can confine it.
 * It also cannot be unloaded, so its state lasts until the process ends.
 */
import type { Greeting } from "../messages.ts";
import type { Builtins } from "../modules/builtins.ts";
import { needsKernel, replace } from "./wrap.ts";

type Callable = (...args: unknown[]) => unknown;

/** The permission that add-ons need would also open these, which other tools do not have. */
const FOREIGN_FUNCTIONS = /^(dlopen$|Unsafe)/;

/** Calls `onLoad` before anything that may bring an add-on into this process. */
export function watchAddOns(builtins: Builtins, setup: Greeting, onLoad: () => void): void {
  const { permissions, withoutKernel } = setup;
  if (typeof permissions === "object" && !permissions.ffi) {
    const refuse = (): never => {
      if (withoutKernel) throw needsKernel("A native add-on");
      throw new Deno.errors.NotCapable(
        "A native add-on loads only from a package that the tool's source names.",
      );
    };
    return builtins.patch("process", (process) => replace(process, "dlopen", refuse));
  }
  const watch = (holder: object, name: string): void => {
    const watched = new Proxy(Reflect.get(holder, name) as Callable, {
      apply: (...call) => (onLoad(), Reflect.apply(...call)),
      construct: (...call) => (onLoad(), Reflect.construct(...call)),
    });
    replace(holder, name, watched);
  };
  builtins.patch("process", (process) => watch(process, "dlopen"));
  if (permissions === "inherit") return;
  // A thread that the tool starts could load one unseen.
  builtins.patch("worker_threads", (threads) => watch(threads, "Worker"));
  watch(globalThis, "Worker");
  for (const name of Object.getOwnPropertyNames(Deno)) {
    if (FOREIGN_FUNCTIONS.test(name)) Reflect.deleteProperty(Deno, name);
  }
}
