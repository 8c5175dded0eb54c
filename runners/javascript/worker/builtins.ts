import type { Cleanliness } from "./cleanliness.ts";

/** What may be imported without `node:`. Asking `node:module` would load all of Deno's Node layer. */
const UNPREFIXED = new Set(
  `assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
  diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector
  inspector/promises module net os path path/posix path/win32 perf_hooks process punycode
  querystring readline readline/promises repl stream stream/consumers stream/promises stream/web
  string_decoder sys timers timers/promises tls trace_events tty url util util/types v8 vm wasi
  worker_threads zlib`.split(/\s+/),
);

const loadProcess = Object.getOwnPropertyDescriptor(globalThis, "process")!.get!;

/** Changes a module before a tool first gets it, or throws to withhold it. */
export type Guard = (name: string, exports: object) => object;

/** The name without `node:`, if the specifier is that of a built-in module. */
export function builtinName(specifier: string): string | undefined {
  if (specifier.startsWith("node:")) return specifier.slice("node:".length);
  return UNPREFIXED.has(specifier) ? specifier : undefined;
}

/** Deno completes these prototypes on first use, which would pass for a change by the tool. */
function finishLoading(crypto: typeof import("node:crypto")): void {
  crypto.createHash("sha256");
  crypto.createHmac("sha256", "");
}

/** The `node:` modules, loaded on first use. */
export class Builtins {
  readonly #given = new Map<string, object>();
  readonly #own = new Map<string, unknown>();
  readonly #guards: Guard[] = [];
  #load?: (name: string) => object | undefined;
  cleanliness?: Cleanliness;

  constructor() {
    // Tool code reaches `process` as a module would, and every other module by the same door.
    const get = (): object | undefined => this.forTool("process");
    const set = (value: unknown): unknown =>
      Object.defineProperty(globalThis, "process", { value, writable: true });
    Object.defineProperty(globalThis, "process", { get, set });
  }

  guard(guard: Guard): void {
    this.#guards.push(guard);
  }

  /** For the runner's own use, so neither guarded nor watched. */
  own<T>(name: string): T {
    if (!this.#own.has(name)) this.#own.set(name, this.trust(() => this.#loader()(name)));
    return this.#own.get(name) as T;
  }

  forTool(name: string): object | undefined {
    let exports = this.#given.get(name);
    if (exports) return exports;
    exports = this.trust(() => {
      const loaded = this.own<object | undefined>(name);
      if (name === "crypto") finishLoading(loaded as typeof import("node:crypto"));
      return loaded && this.#guards.reduce((exports, guard) => guard(name, exports), loaded);
    });
    if (!exports) return undefined;
    this.#given.set(name, exports);
    this.cleanliness?.admit(name, exports);
    return exports;
  }

  /** Runs a step of the runtime's own loading. */
  trust<T>(load: () => T): T {
    return this.cleanliness ? this.cleanliness.watch.trust(load) : load();
  }

  #loader(): (name: string) => object | undefined {
    if (this.#load) return this.#load;
    const process = loadProcess.call(globalThis);
    const { getBuiltinModule } = process;
    Object.defineProperty(process, "getBuiltinModule", {
      value: (specifier: string) => this.forTool(builtinName(specifier) ?? ""),
      writable: true,
    });
    return this.#load = (name) => name === "process" ? process : getBuiltinModule(`node:${name}`);
  }
}
