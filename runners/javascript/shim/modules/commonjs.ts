import { filePath, fileUrl } from "../file_url.ts";
import type { Builtins } from "./builtins.ts";
import type { Sources } from "./sources.ts";

/** The variables that CommonJS gives a file. A tool's own ES modules get them too. */
export const SCOPE_NAMES = ["exports", "require", "module", "__filename", "__dirname"] as const;

/** A CommonJS file, compiled as a function of `SCOPE_NAMES`. */
export type Wrapper = (...scope: unknown[]) => unknown;

type Require = (specifier: string) => unknown;
type Module = Record<string, unknown> & { exports: unknown; require: Require };
export type Scope = Record<typeof SCOPE_NAMES[number], unknown> & { module: Module };

/** The `module` objects and the `require` functions. */
export class CommonJs {
  /** This is `require.main`. Only a command-line program has one. */
  main?: Module;
  /** This is `require.cache`, by file name. */
  readonly #cache: Record<string, Module | undefined> = Object.create(null);
  readonly #sources: Sources;
  readonly #requireUrl: (url: string) => unknown;

  constructor(sources: Sources, builtins: Builtins, requireUrl: (url: string) => unknown) {
    this.#sources = sources;
    this.#requireUrl = requireUrl;
    // The rest of `node:module` belongs to Deno's loader, which tool code must not reach.
    const createRequire = (from: string | URL): Require =>
      this.#requireFrom(`${from}`.startsWith("file:") ? `${from}` : fileUrl(`${from}`));
    builtins.substitute("module", () => {
      const { builtinModules, isBuiltin } = builtins.load<typeof import("node:module")>("module");
      return { builtinModules, isBuiltin, createRequire };
    });
  }

  /** Returns a file's `module.exports`, first running it with `run` unless it is in the cache. */
  load(url: string, run: (scope: Scope) => void): unknown {
    const filename = filePath(url);
    if (this.#cache[filename]) return this.#cache[filename].exports;
    const scope = this.scopeOf(url);
    try {
      run(scope);
    } catch (error) {
      delete this.#cache[filename];
      throw error;
    }
    scope.module.loaded = true;
    return scope.module.exports;
  }

  setMain(url: string): void {
    this.main = this.scopeOf(url).module;
    this.main.parent = null;
    Object.assign(this.main.require, { main: this.main });
  }

  scopeOf(url: string): Scope {
    const filename = filePath(url);
    const path = filename.replace(/(?<=.)[\\/][^\\/]*$/, "");
    const module = this.#cache[filename] ??= {
      ...{ exports: {}, id: filename, filename, path, loaded: false, children: [], paths: [] },
      // A file that finds no parent takes itself for the main program.
      parent: {},
      require: this.#requireFrom(url),
    };
    const { exports, require } = module;
    return { exports, require, module, __filename: filename, __dirname: path };
  }

  #requireFrom(from: string): Require {
    const urlOf = (specifier: string): string => this.#sources.resolve(specifier, from, "require");
    const resolve = (specifier: string): string =>
      urlOf(specifier).startsWith("node:") ? specifier : filePath(urlOf(specifier));
    const require: Require = (specifier) => this.#requireUrl(urlOf(specifier));
    return Object.assign(require, { resolve, cache: this.#cache, extensions: {}, main: this.main });
  }
}

export function runWrapper(wrapper: Wrapper, scope: Scope): unknown {
  return Reflect.apply(wrapper, scope.exports, SCOPE_NAMES.map((name) => scope[name]));
}
