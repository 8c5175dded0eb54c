/*
 * Loads the tool's files and packages on `node:vm`, with Node's rules for both module systems.
 *
 * `registerHooks` cannot do this job. Deno skips the load hook for `require` of an ES module and
 * for any file that it takes for CommonJS, and then reads the file from disk. A tool must run the
 * copy that the user approved, and the loader of a compiled binary checks no permission.
 */
import type * as vm from "node:vm";
import { type EntryExports, exposeTopLevel } from "./entry_point.ts";
import { isAddOn, loadAddOn } from "./add_ons.ts";
import { builtinName, type Builtins, type Exports } from "./builtins.ts";
import { CommonJs, runWrapper, SCOPE_NAMES, type Wrapper } from "./commonjs.ts";
import type { Sources } from "./sources.ts";

/** These members are public in Node 26. Deno has them, and its type declarations do not. */
type EsModule = vm.Module & {
  moduleRequests: { specifier: string }[];
  linkRequests(modules: vm.Module[]): void;
  instantiate(): void;
};

/** The module from which a tool's own ES modules import `SCOPE_NAMES`. */
const SCOPE = "toolkiln:scope";

export class Loader {
  readonly commonJs: CommonJs;
  readonly #sources: Sources;
  readonly #builtins: Builtins;
  readonly #entryPoint: string;
  readonly #compiled = new Map<string, Wrapper | EsModule>();
  /** ES modules that stand for a built-in, JSON or CommonJS one, by URL. */
  readonly #facades = new Map<string, vm.Module>();
  /** What each ES module imports. An entry is undefined while that module is being linked. */
  readonly #links = new Map<vm.Module, vm.Module[] | undefined>();

  constructor(sources: Sources, builtins: Builtins, entryPoint: string) {
    this.#sources = sources;
    this.#builtins = builtins;
    this.#entryPoint = entryPoint;
    this.commonJs = new CommonJs(sources, builtins, (url) => this.#require(url));
  }

  async runEntry(): Promise<EntryExports> {
    const { entry } = this.#sources;
    const compiled = this.compile(entry);
    const scope = this.commonJs.scopeOf(entry);
    const namespace = typeof compiled === "function"
      ? runWrapper(compiled, scope)
      : (await this.evaluate(entry)).namespace;
    return { namespace: (namespace ?? {}) as Exports, exports: scope.module.exports };
  }

  /** Runs the entry file as the main program, which it can tell that it is. */
  async runAsMain(): Promise<void> {
    this.commonJs.setMain(this.#sources.entry);
    await this.runEntry();
  }

  /** Serves `import()`. */
  async import(specifier: string, from: string = this.#sources.entry): Promise<vm.Module> {
    // The importer's own code runs to its end first.
    await undefined;
    return this.evaluate(this.#sources.resolve(specifier, from, "import"));
  }

  async evaluate(url: string): Promise<vm.Module> {
    const module = instantiate(this.#link(url, []));
    await module.evaluate();
    return module;
  }

  /** Returns the specifiers of a file's static imports, in order. CommonJS has none. */
  importsOf(url: string): string[] {
    const { moduleRequests = [] } = this.compile(url) as Partial<EsModule>;
    return moduleRequests.map(({ specifier }) => specifier).filter((name) => name !== SCOPE);
  }

  /** Compiles a JavaScript file without running it. A file of no stated kind may be either. */
  compile(url: string): Wrapper | EsModule {
    return this.#compiled.getOrInsertComputed(url, () => {
      const format = this.#sources.formatOf(url);
      try {
        if (format !== "module") return this.#compileCommonJs(url);
      } catch (error) {
        if (format === "commonjs" || !(error instanceof SyntaxError)) throw error;
      }
      return this.#compileModule(url);
    });
  }

  #asEsModule(url: string): EsModule | undefined {
    const compiled = url.startsWith("node:") || url.endsWith(".json") || isAddOn(url) ||
      this.compile(url);
    return typeof compiled === "object" ? compiled : undefined;
  }

  #require(url: string): unknown {
    if (url.startsWith("node:")) {
      const exports = this.#builtins.forTool(builtinName(url)!);
      if (exports) return exports;
      throw new Error(`Cannot import "${url}": no such built-in module.`);
    }
    if (this.#asEsModule(url)) {
      return namespaceForRequire(start(this.#link(url, [])).namespace as Exports);
    }
    return this.commonJs.load(url, (scope) => {
      if (url.endsWith(".json")) scope.module.exports = JSON.parse(this.#sources.code(url));
      else if (isAddOn(url)) loadAddOn(scope.module, `${scope.__filename}`, this.#builtins);
      else runWrapper(this.compile(url) as Wrapper, scope);
    });
  }

  /** Links a module and all that it imports. `due` collects ES modules in the order that they run. */
  #link(url: string, due: vm.Module[]): vm.Module {
    const module = this.#asEsModule(url);
    if (!module) {
      // V8 needs the names of the exports now, so a CommonJS file runs as it is linked. It may
      // depend on what the imports before it do, so those have to run first.
      if (!url.startsWith("node:")) this.#startLinked(due);
      const exports = this.#require(url);
      return this.#facades.getOrInsertComputed(url, () => this.#facade(exports));
    }
    if (this.#links.has(module)) return module;
    this.#links.set(module, undefined);
    try {
      const imports = module.moduleRequests.map(({ specifier }) =>
        specifier === SCOPE
          ? this.#facade(this.commonJs.scopeOf(url))
          : this.#link(this.#sources.resolve(specifier, url, "import"), due)
      );
      module.linkRequests(imports);
      this.#links.set(module, imports);
    } catch (error) {
      this.#links.delete(module);
      throw error;
    }
    due.push(module);
    return module;
  }

  /** Starts the modules that are due, except those in a cycle with one that is still being linked. */
  #startLinked(due: vm.Module[]): void {
    for (const module of due.splice(0)) {
      const reached = new Set([module]);
      for (const each of reached) {
        if (each.status === "unlinked") this.#links.get(each)?.forEach((m) => reached.add(m));
      }
      if (reached.values().some((m) => this.#links.has(m) && !this.#links.get(m))) due.push(module);
      else start(module);
    }
  }

  /** Presents `module.exports` as an ES module. */
  #facade(exports: unknown): vm.Module {
    const names = Object(exports) === exports ? Object.keys(exports as Exports) : [];
    const values = new Map(names.map((name) => [name, (exports as Exports)[name]]));
    values.set("default", exports);
    const facade = new (this.#vm().SyntheticModule)([...values.keys()], () => {
      for (const [name, value] of values) facade.setExport(name, value);
    });
    return facade;
  }

  #codeOf(url: string, format: "module" | "commonjs"): string {
    const code = this.#sources.code(url);
    return url === this.#sources.entry ? exposeTopLevel(code, this.#entryPoint, format) : code;
  }

  #compileCommonJs(url: string): Wrapper {
    return this.#vm().compileFunction(this.#codeOf(url, "commonjs"), [...SCOPE_NAMES], {
      filename: url,
      importModuleDynamically: (specifier: string) => this.import(specifier, url),
    }) as Wrapper;
  }

  #compileModule(url: string): EsModule {
    const code = this.#codeOf(url, "module");
    const compile = (names: string[]): EsModule =>
      new (this.#vm().SourceTextModule)(
        names.length > 0 ? `${code}\n;import { ${names} } from "${SCOPE}";` : code,
        {
          identifier: url,
          importModuleDynamically: (specifier) => this.import(specifier, url),
          initializeImportMeta: (meta) => {
            const { __filename: filename, __dirname: dirname } = this.commonJs.scopeOf(url);
            const resolve = (name: string): string => this.#sources.resolve(name, url, "import");
            const main = this.commonJs.scopeOf(url).module === this.commonJs.main;
            Object.assign(meta, { url, filename, dirname, main, resolve });
          },
        },
      ) as EsModule;
    // Importing a name fails to compile if the file declares that name itself.
    const isFree = (name: string): boolean => {
      try {
        return Boolean(code.includes(name) && compile([name]));
      } catch {
        return false;
      }
    };
    return compile(this.#sources.isOwn(url) ? SCOPE_NAMES.filter(isFree) : []);
  }

  #vm(): typeof vm {
    return this.#builtins.load("vm");
  }
}

function instantiate(module: vm.Module): vm.Module {
  if (module.status === "unlinked") (module as EsModule).instantiate();
  return module;
}

/** Runs a module up to its first top-level `await`, and throws what it threw. */
function start(module: vm.Module): vm.Module {
  if (instantiate(module).status === "linked") module.evaluate().catch(() => {});
  if (module.status === "errored") throw module.error;
  return module;
}

/** Node lets an ES module choose what `require` gives, and marks one that has a default export. */
function namespaceForRequire(namespace: Exports): unknown {
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace)) return namespace;
  return new Proxy(namespace, {
    get: (target, key: string) => key in target ? target[key] : key === "__esModule" || undefined,
  });
}
