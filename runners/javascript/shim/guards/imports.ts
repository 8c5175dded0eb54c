import type * as vm from "node:vm";
import type { Builtins } from "../modules/builtins.ts";
import { needsKernel, replace } from "./wrap.ts";

export type Import = (specifier: string) => Promise<vm.Module>;

/** The body of a function of `evaluator`, which returns a function that calls it. */
const FORWARDER = `"use strict";
  const { apply, construct } = Reflect;
  return function (...args) {
    return new.target ? construct(evaluator, args, new.target) : apply(evaluator, undefined, args);
  };`;

/**
 * Keeps every `import()` away from Deno's own loader, which checks no permission in a compiled
 * binary. This reads no source text, so no spelling can get past it.
 *
 * V8 sends an `import()` to the callback of the script that holds it, and `Loader` gives one to
 * every script. Code made from text belongs to the script that called `eval` or `Function`. But a
 * tool could leave that call to the runtime, as in `promise.then(eval)`. So it gets only forwarders,
 * which are themselves a script with a callback.
 */
export function guardImports(builtins: Builtins, importModule: Import): void {
  const { compileFunction, SourceTextModule, SyntheticModule } = builtins.load<typeof vm>("vm");
  // A tool that changes `Map` or `Promise` can get hold of a module object. That must not lead to
  // its class, with which the tool could make a script that has no callback.
  for (const { prototype } of [SourceTextModule, SyntheticModule]) {
    Reflect.deleteProperty(prototype, "constructor");
    Reflect.deleteProperty(Object.getPrototypeOf(prototype), "constructor");
  }
  const forward = compileFunction(FORWARDER, ["evaluator"], {
    importModuleDynamically: (specifier: string) => importModule(specifier),
  });
  const kinds = [function () {}, async function () {}, function* () {}, async function* () {}];
  for (const evaluator of [globalThis["eval"], ...kinds.map((kind) => kind.constructor)]) {
    const { name, prototype } = evaluator;
    const forwarder = Object.defineProperty(forward(evaluator), "name", { value: name });
    if (prototype) replace(forwarder.prototype = prototype, "constructor", forwarder);
    if (name in globalThis) replace(globalThis, name, forwarder);
  }
  // This is a second line of defence, in case some later Deno evaluates text in a new place.
  builtins.load<typeof import("node:module")>("module").registerHooks({
    resolve(specifier) {
      throw needsKernel(`Importing "${specifier}" this way`);
    },
  });
}
