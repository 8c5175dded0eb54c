import type * as vm from "node:vm";
import { builtinName, type Builtins } from "./builtins.ts";
import { fileUrl } from "./file_url.ts";
import { SCOPE_NAMES, TOP_LEVEL, topLevel, wrap, wrapModule, type Wrapper } from "./forms.ts";
import { pathsOf, type Sources } from "./sources.ts";

type Exports = Record<string, unknown>;
type CommonModule = { exports: Exports; id: string; filename: string; loaded: boolean };

/** Deno has these members, and its type declarations do not. */
type Linkable = vm.Module & {
  moduleRequests: { specifier: string }[];
  linkRequests(modules: vm.Module[]): void;
  instantiate(): void;
};

const SCOPE = "toolkiln:scope";
const DYNAMIC_IMPORT = /\bimport\s*\(/;

/**
 * Loads modules from `Sources` alone, never through Deno's loader, which keeps each one for good
 * and in a compiled binary checks no permission. After `forget`, each is evaluated afresh.
 */
export class Modules {
  /** How many callbacks Deno was given that it never lets go of. */
  retained = 0;
  readonly #sources: Sources;
  readonly #builtins: Builtins;
  readonly #entryPoint: string;
  readonly #wrappers = new Map<string, Wrapper | undefined>();
  readonly #scopeNames = new Map<string, string[]>();
  readonly #builtinViews = new Map<string, vm.Module>();
  readonly #linked = new WeakSet<vm.Module>();
  #entry?: { wrapper?: Wrapper };
  #common = new Map<string, CommonModule>();
  #modules = new Map<string, vm.Module>();

  constructor(sources: Sources, builtins: Builtins, entryPoint: string) {
    this.#sources = sources;
    this.#builtins = builtins;
    this.#entryPoint = entryPoint;
    builtins.guard((name, exports) => name === "module" ? this.#nodeModule(exports) : exports);
  }

  forget(): void {
    this.#common = new Map();
    this.#modules = new Map();
  }

  /** Compiles the tool's files, and loads what they import statically. Runs none of them. */
  async prepare(): Promise<void> {
    const { entry } = this.#sources;
    if (this.#entryWrapper()) return;
    const own = new Set([entry]);
    for (const from of own) {
      if (from.endsWith(".json")) continue;
      if (this.#wrapper(from)) {
        const required = this.#sources.code(from).matchAll(
          /^(?:const|let|var)\b.*=\s*require\((["'])([^.].*?)\1\)/gm,
        );
        for (const [, , specifier] of required) this.#require(specifier, from);
        continue;
      }
      for (const { specifier } of (this.#module(from) as Linkable).moduleRequests) {
        if (specifier === SCOPE) continue;
        const url = this.#sources.resolve(specifier, from, "import");
        if (this.#sources.isOwn(url)) own.add(url);
        else await this.#instantiate(url).evaluate();
      }
    }
  }

  /** Runs the entry file. Gives its ES exports, with `TOP_LEVEL`, and its `module.exports`. */
  async runEntry(): Promise<{ namespace: Exports; exports: unknown }> {
    const { entry } = this.#sources;
    const wrapper = this.#entryWrapper() ?? this.#wrapper(entry);
    const scope = this.#scope(entry);
    const namespace = wrapper
      ? await Reflect.apply(wrapper, wrapper === this.#entry!.wrapper ? undefined : scope[0], scope)
      : (await this.#evaluate(entry)).namespace;
    return { namespace: (namespace ?? {}) as Exports, exports: (scope[2] as CommonModule).exports };
  }

  #entryWrapper(): Wrapper | undefined {
    const { entry } = this.#sources;
    this.#entry ??= {
      wrapper: this.#wrapper(entry)
        ? undefined
        : wrapModule(this.#sources.code(entry), entry, this.#entryPoint),
    };
    return this.#entry.wrapper;
  }

  /** The file as CommonJS, unless it is an ES module. */
  #wrapper(url: string): Wrapper | undefined {
    if (this.#wrappers.has(url)) return this.#wrappers.get(url);
    let code = this.#sources.code(url);
    if (url === this.#sources.entry) {
      code += `\n;return { ${TOP_LEVEL}: ${topLevel(this.#entryPoint)} };`;
    }
    let wrapper = this.#sources.isModule(url) ? undefined : wrap(code, url);
    if (wrapper && DYNAMIC_IMPORT.test(code)) {
      wrapper = this.#vm().compileFunction(code, SCOPE_NAMES, {
        filename: url,
        importModuleDynamically: (specifier: string) => this.#import(specifier, url),
      }) as Wrapper;
    }
    this.#wrappers.set(url, wrapper);
    return wrapper;
  }

  /** The values of `SCOPE_NAMES`. */
  #scope(url: string): unknown[] {
    const paths = pathsOf(url);
    let module = this.#common.get(url);
    if (!module) {
      module = { exports: {}, id: paths[0], filename: paths[0], loaded: false };
      this.#common.set(url, module);
    }
    return [module.exports, this.#requireFrom(url), module, ...paths];
  }

  #requireFrom(from: string): (specifier: string) => unknown {
    const resolve = (specifier: string): string => {
      const url = this.#sources.resolve(specifier, from, "require");
      return url.startsWith("node:") ? specifier : pathsOf(url)[0];
    };
    const require = (specifier: string): unknown => this.#require(specifier, from);
    return Object.assign(require, { resolve, cache: {} });
  }

  #require(specifier: string, from: string): unknown {
    const url = this.#sources.resolve(specifier, from, "require");
    if (!this.#isModule(url)) return this.#runCommon(url);
    const module = this.#instantiate(url);
    module.evaluate().catch(() => {});
    if (module.status === "errored") throw module.error;
    return module.namespace;
  }

  #isModule(url: string): boolean {
    return !url.startsWith("node:") && !url.endsWith(".json") && !this.#wrapper(url);
  }

  #runCommon(url: string): Exports {
    if (url.startsWith("node:")) {
      const exports = this.#builtins.forTool(builtinName(url)!);
      if (exports) return exports as Exports;
      throw new Error(`Cannot import "${url}": no such built-in module.`);
    }
    if (this.#common.has(url)) return this.#common.get(url)!.exports;
    const scope = this.#scope(url);
    const module = scope[2] as CommonModule;
    try {
      if (url.endsWith(".json")) module.exports = JSON.parse(this.#sources.code(url));
      else Reflect.apply(this.#wrapper(url)!, scope[0], scope);
    } catch (error) {
      this.#common.delete(url);
      throw error;
    }
    module.loaded = true;
    return module.exports;
  }

  #import(specifier: string, from: string): Promise<vm.Module> {
    return Promise.resolve().then(() =>
      this.#evaluate(this.#sources.resolve(specifier, from, "import"))
    );
  }

  async #evaluate(url: string): Promise<vm.Module> {
    const module = this.#instantiate(url);
    await module.evaluate();
    return module;
  }

  #instantiate(url: string): vm.Module {
    const module = this.#link(url);
    if (module.status === "unlinked") (module as Linkable).instantiate();
    return module;
  }

  #link(url: string): vm.Module {
    const module = this.#module(url);
    if (this.#linked.has(module) || !this.#isModule(url)) return module;
    this.#linked.add(module);
    try {
      const source = module as Linkable;
      source.linkRequests(
        source.moduleRequests.map(({ specifier }) =>
          specifier === SCOPE
            ? this.#view(Object.fromEntries(this.#scope(url).map((v, i) => [SCOPE_NAMES[i], v])))
            : this.#link(this.#sources.resolve(specifier, url, "import"))
        ),
      );
    } catch (error) {
      this.#linked.delete(module);
      throw error;
    }
    return module;
  }

  #module(url: string): vm.Module {
    const builtin = url.startsWith("node:");
    const cache = builtin ? this.#builtinViews : this.#modules;
    let module = cache.get(url);
    if (module) return module;
    if (this.#isModule(url)) module = this.#compile(url);
    else {
      // V8 needs the names of the exports now, so a CommonJS file runs as it is linked.
      const exports = this.#runCommon(url);
      module = builtin ? this.#builtins.trust(() => this.#view(exports)) : this.#view(exports);
    }
    cache.set(url, module);
    return module;
  }

  /** `module.exports` as an ES module. */
  #view(exports: Exports): vm.Module {
    const names = Object(exports) === exports ? Object.keys(exports) : [];
    const values = new Map<string, unknown>(names.map((name) => [name, exports[name]]));
    values.set("default", exports);
    const view = new (this.#vm().SyntheticModule)([...values.keys()], () => {
      for (const [name, value] of values) view.setExport(name, value);
      values.clear();
    });
    this.retained++;
    return view;
  }

  #compile(url: string): vm.Module {
    let code = this.#sources.code(url);
    const options: vm.SourceTextModuleOptions = { identifier: url };
    if (DYNAMIC_IMPORT.test(code)) {
      options.importModuleDynamically = (specifier) => this.#import(specifier, url);
      this.retained++;
    }
    if (/\bimport\s*\.\s*meta\b/.test(code)) {
      const [filename, dirname] = pathsOf(url);
      const resolve = (specifier: string): string =>
        this.#sources.resolve(specifier, url, "import");
      options.initializeImportMeta = (meta) =>
        Object.assign(meta, { url, filename, dirname, main: false, resolve });
      this.retained++;
    }
    if (url === this.#sources.entry) {
      code += `\n;export const ${TOP_LEVEL} = ${topLevel(this.#entryPoint)};`;
    }
    const { SourceTextModule } = this.#vm();
    const scoped = (names: string[]): vm.Module =>
      new SourceTextModule(
        names.length ? `${code}\n;import { ${names} } from "${SCOPE}";` : code,
        options,
      );
    if (!this.#scopeNames.has(url)) {
      const used = this.#sources.isOwn(url)
        ? SCOPE_NAMES.filter((name) => code.includes(name))
        : [];
      // The file may declare one of them itself.
      this.#scopeNames.set(url, used.filter((name) => succeeds(() => scoped([name]))));
    }
    return scoped(this.#scopeNames.get(url)!);
  }

  #vm(): typeof vm {
    return this.#builtins.own("vm");
  }

  /** What packages use of `node:module`. The real one would load files behind our back. */
  #nodeModule(real: object): object {
    const { builtinModules, isBuiltin } = real as typeof import("node:module");
    const createRequire = (from: string | URL): unknown =>
      this.#requireFrom(`${from}`.startsWith("file:") ? `${from}` : fileUrl(`${from}`));
    return { builtinModules, isBuiltin, createRequire };
  }
}

function succeeds(step: () => unknown): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}
