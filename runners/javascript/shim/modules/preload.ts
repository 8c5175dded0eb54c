import { builtinName, type Builtins } from "./builtins.ts";
import { trapClocks } from "./clocks.ts";
import type { Loader } from "./loader.ts";
import type { Sources } from "./sources.ts";

export interface Modules {
  sources: Sources;
  loader: Loader;
  builtins: Builtins;
  /** Stops the Worker at once. */
  abort(): void;
}

/** Built-in modules that compute, and reach no file, socket, program or timer. */
const PURE_MODULES = new Set(
  `assert async_hooks buffer constants crypto diagnostics_channel events module os path process
  punycode querystring stream string_decoder tty url util zlib`.split(/\s+/),
);
/** The globals that do reach those things, or the logs. */
const IMPURE_GLOBALS =
  "console fetch setInterval setTimeout BroadcastChannel EventSource WebSocket Worker".split(" ");

/**
 * Runs the packages that the entry file imports before any file of its own. No tool code could
 * have run before them, so running them early shows only if they reach outside the Worker, to read
 * a `.env` file or a clock for example. At the first such attempt, or at any error, this calls
 * `abort`.
 */
export async function preloadPackages(
  { sources, loader, builtins, abort }: Modules,
): Promise<void> {
  try {
    using clockTraps = new DisposableStack();
    trapClocks(clockTraps, builtins.load("process"), abort);
    for (const specifier of loader.importsOf(sources.entry)) {
      if (builtinName(specifier) !== undefined) continue;
      // A package of the project is read as it is when the call comes.
      if (!sources.isDeclared(specifier)) return;
      const url = sources.resolve(specifier, sources.entry, "import");
      using traps = new DisposableStack();
      builtins.onRequest = (name) => {
        if (!PURE_MODULES.has(name.split("/")[0])) abort();
      };
      traps.defer(() => builtins.onRequest = undefined);
      const denoIo = Object.keys(Deno).filter((name) =>
        /Sync$|^(connect|listen|Command)/.test(name)
      )
        .flatMap((name) => [name, name.replace(/Sync$/, "")]);
      trap(traps, Deno, [...new Set(denoIo)], abort);
      trap(traps, globalThis, IMPURE_GLOBALS, abort);
      trap(traps, builtins.load("process"), ["loadEnvFile"], abort);
      await loader.evaluate(url);
    }
  } catch {
    abort();
  }
}

/** Makes any use of these properties call `onUse`, until `traps` is disposed. */
function trap(traps: DisposableStack, holder: object, names: string[], onUse: () => void): void {
  for (const name of names) {
    const original = Object.getOwnPropertyDescriptor(holder, name);
    if (!original) continue;
    Object.defineProperty(holder, name, { get: onUse, set: onUse });
    traps.defer(() => Object.defineProperty(holder, name, original));
  }
}
