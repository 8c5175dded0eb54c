import type { Remedy } from "../../../../lib/errors/remedy.ts";
import {
  explainMissingFile,
  findImportProblem,
  isRelative,
  localCandidates,
} from "../../specifiers.ts";
import { fileUrl } from "../file_url.ts";
import type { Greeting } from "../messages.ts";
import { builtinName, type Builtins } from "./builtins.ts";
import { type ImportKind, Packages } from "./packages.ts";

export const NO_ADD_ONS = "The package needs a native add-on, which a tool cannot load. " +
  "Choose one in plain JavaScript or WebAssembly, or write the tool in Python.";

/** It has Node's `code`, by which packages tell that an optional dependency is absent. */
export class ImportError extends Error {
  readonly code: string;
  readonly remedies?: Remedy[];

  constructor(message: string, kind: ImportKind, remedies?: Remedy[]) {
    super(message);
    this.code = kind === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND";
    this.remedies = remedies;
  }
}

/** All the code that a tool can load: its captured files and its packages, each known by a URL. */
export class Sources {
  readonly entry: string;
  /** The URLs of the files whose code has been asked for. */
  readonly read = new Set<string>();
  readonly #greeting: Greeting;
  readonly #builtins: Builtins;
  readonly #packages?: Packages;
  readonly #project = Deno.cwd();
  /** The path in the project of each of the tool's own files, by URL. */
  readonly #paths = new Map<string, string>();

  constructor(greeting: Greeting, builtins: Builtins) {
    this.#builtins = builtins;
    this.#greeting = greeting;
    if (greeting.packages) this.#packages = new Packages(greeting.packages);
    for (const path in greeting.files) this.#paths.set(fileUrl(path, this.#project), path);
    this.entry = fileUrl(greeting.entry, this.#project);
  }

  /** The text of all the tool's own files. */
  get ownCode(): string {
    return Object.values(this.#greeting.files).map(({ code }) => code).join();
  }

  isOwn(url: string): boolean {
    return this.#paths.has(url);
  }

  /** Returns the kind of module that a file's name or its package makes it, if either does. */
  formatOf(url: string): "module" | "commonjs" | undefined {
    if (/\.m[jt]s$/.test(url)) return "module";
    if (this.isOwn(url)) return undefined;
    if (url.endsWith(".cjs")) return "commonjs";
    return this.#packages!.typeOf(url) === "module" ? "module" : undefined;
  }

  code(url: string): string {
    if (url.endsWith(".node")) throw new Error(NO_ADD_ONS);
    const path = this.#paths.get(url);
    const code = path ? this.#greeting.files[path].code : this.#packages!.text(url)!;
    this.read.add(url);
    return code.startsWith("#!") ? `//${code.slice(2)}` : code;
  }

  /** Names a line of running code as the tool's author would. */
  locate(url: string, line: number, column: number): string | undefined {
    // A stack shows a URL with its escapes undone or not, and a standalone entry file as data.
    const forms = url.startsWith("data:")
      ? [this.entry]
      : [url, fileUrl(url.slice("file://".length))];
    const own = forms.find((form) => this.isOwn(form));
    if (own) return this.#locateOwn(this.#paths.get(own)!, line, column);
    const root = this.#packages?.root;
    const installed = root && forms.find((form) => form.startsWith(root));
    return installed ? `${installed.slice(root.length)}:${line}` : undefined;
  }

  /** Returns a file's URL, or `node:NAME`. */
  resolve(specifier: string, from: string, kind: ImportKind): string {
    const builtin = builtinName(specifier);
    if (builtin !== undefined) return `node:${builtin}`;
    const packages = this.#packages;
    const inPackage = packages && from.startsWith(packages.root);
    if (!inPackage) {
      if (isRelative(specifier)) return this.#resolveOwn(specifier, from, kind);
      const problem = findImportProblem(specifier, this.#greeting.dependencies);
      if (problem) throw new ImportError(problem.message, kind, problem.remedies);
    }
    const found = packages?.resolve(specifier, inPackage ? from : packages.root, kind);
    if (found) return found.startsWith("file:") ? found : this.resolve(found, from, kind);
    const importer = inPackage ? from.slice(packages.root.length) : this.#paths.get(from);
    throw new ImportError(
      `Cannot find module '${specifier}' from ${importer}: no installed package exports it.`,
      kind,
    );
  }

  #locateOwn(path: string, line: number, column: number): string {
    const { map } = this.#greeting.files[path];
    if (!map) return `${path}:${line}`;
    const { SourceMap } = this.#builtins.load<typeof import("node:module")>("module");
    const entry = new SourceMap(map).findEntry(line - 1, column - 1);
    return "originalLine" in entry ? `${path}:${entry.originalLine + 1}` : path;
  }

  #resolveOwn(specifier: string, from: string, kind: ImportKind): string {
    const path = this.#paths.get(from) ?? this.#greeting.entry;
    const found = localCandidates(specifier, path)
      .find((candidate) => Object.hasOwn(this.#greeting.files, candidate));
    if (found === undefined) throw new ImportError(explainMissingFile(specifier, path), kind);
    return fileUrl(found, this.#project);
  }
}
