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

export type Exports = Record<string, unknown>;
type Patch = (exports: Exports) => void;

/** Returns the name without `node:`, if the specifier is that of a built-in module. */
export function builtinName(specifier: string): string | undefined {
  if (specifier.startsWith("node:")) return specifier.slice("node:".length);
  return UNPREFIXED.has(specifier) ? specifier : undefined;
}

/** The `node:` modules. Loading the first takes longer than starting a Worker, so none is eager. */
export class Builtins {
  /** This hears of each request by tool code. */
  onRequest?: (name: string) => void;
  // These are plain records, because a tool that replaced a method of `Map` would see its contents.
  readonly #used: Record<string, object | undefined> = Object.create(null);
  readonly #substitutes: Record<string, (() => object) | undefined> = Object.create(null);
  readonly #patches: Record<string, Patch | undefined> = Object.create(null);
  #check?: (name: string) => void;
  #load?: (name: string) => object | undefined;

  constructor() {
    // Tool code reaches `process` as a module would, so that it is patched like one.
    const get = (): object | undefined => this.forTool("process");
    const set = (value: unknown): unknown =>
      Object.defineProperty(globalThis, "process", { value, writable: true });
    Object.defineProperty(globalThis, "process", { get, set });
  }

  get usedNames(): string[] {
    const names = [];
    for (const name in this.#used) names.push(name);
    return names;
  }

  /** Has `apply` change a module before tool code first gets it. */
  patch(name: string, apply: Patch): void {
    const earlier = this.#patches[name];
    this.#patches[name] = (exports) => {
      earlier?.(exports);
      apply(exports);
    };
  }

  /** Gives tool code what `make` returns in place of a module. */
  substitute(name: string, make: () => object): void {
    this.#substitutes[name] = make;
  }

  /** Has `check` throw for each module that tool code may not have. */
  restrict(check: (name: string) => void): void {
    this.#check = check;
  }

  /** Loads a module for the runner's own use. */
  load<T>(name: string): T {
    return (this.#load ??= this.#takeLoader())(name) as T;
  }

  ifUsed<T>(name: string): T | undefined {
    return this.#used[name] as T | undefined;
  }

  forTool(requested: string): object | undefined {
    // An object could give one name to the check and another to the loader.
    const name = `${requested}`;
    this.onRequest?.(name);
    return this.#used[name] ?? this.#loadForTool(name);
  }

  #loadForTool(name: string): object | undefined {
    const makeSubstitute = this.#substitutes[name];
    if (makeSubstitute) return this.#used[name] = makeSubstitute();
    this.#check?.(name);
    // This one is `fs.promises`, which the patches of `fs` cover.
    if (name === "fs/promises") this.forTool("fs");
    const exports = this.load<Exports | undefined>(name);
    if (!exports) return undefined;
    this.#used[name] = exports;
    this.#patches[name]?.(exports);
    return exports;
  }

  #takeLoader(): (name: string) => object | undefined {
    const process = loadProcess.call(globalThis);
    const { getBuiltinModule } = process;
    Object.defineProperty(process, "getBuiltinModule", {
      value: (specifier: string) => this.forTool(builtinName(specifier) ?? ""),
      writable: true,
    });
    return (name) => name === "process" ? process : getBuiltinModule(`node:${name}`);
  }
}
