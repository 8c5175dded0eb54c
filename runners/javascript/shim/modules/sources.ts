import type { Remedy } from "../../../../lib/errors/remedy.ts";
import {
  explainMissingFile,
  findImportProblem,
  isDeclared,
  isPackage,
  isRelative,
  localCandidates,
} from "../../specifiers.ts";
import { fileUrl } from "../file_url.ts";
import type { Greeting } from "../messages.ts";
import { builtinName, type Builtins } from "./builtins.ts";
import { type ImportKind, Packages } from "./packages.ts";
import { ProjectPackages } from "./project_packages.ts";

type ImportErrorOptions = ErrorOptions & { remedies?: Remedy[] };

/** It has Node's `code`, by which packages tell that an optional dependency is absent. */
export class ImportError extends Error {
  readonly code: string;
  readonly remedies?: Remedy[];

  constructor(
    message: string,
    kind: ImportKind,
    { remedies, ...options }: ImportErrorOptions = {},
  ) {
    super(message, options);
    this.code = kind === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND";
    this.remedies = remedies;
  }
}

/** All the code that a tool can load, by URL: its captured files, its packages and the project's. */
export class Sources {
  readonly entry: string;
  /** The URLs of the files whose code has been asked for, except the project's, which may change. */
  readonly read = new Set<string>();
  readonly #greeting: Greeting;
  readonly #builtins: Builtins;
  readonly #packages?: Packages;
  readonly #projectPackages = new ProjectPackages();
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

  isDeclared(specifier: string): boolean {
    return isDeclared(specifier, this.#greeting.dependencies);
  }

  /** Returns the kind of module that a file's name or its package makes it, if either does. */
  formatOf(url: string): "module" | "commonjs" | undefined {
    if (/\.m[jt]s$/.test(url)) return "module";
    if (this.isOwn(url)) return undefined;
    if (url.endsWith(".cjs")) return "commonjs";
    return this.#packagesAt(url)!.typeOf(url) === "module" ? "module" : undefined;
  }

  code(url: string): string {
    const path = this.#paths.get(url);
    const code = path ? this.#greeting.files[path].code : this.#packagesAt(url)!.text(url)!;
    if (this.#packagesAt(url) !== this.#projectPackages) this.read.add(url);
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
    const installed = forms.find((form) => this.#packagesAt(form));
    return installed && `${this.#nameOf(installed)}:${line}`;
  }

  /** Returns a file's URL, or `node:NAME`. */
  resolve(specifier: string, from: string, kind: ImportKind): string {
    const builtin = builtinName(specifier);
    if (builtin !== undefined) return `node:${builtin}`;
    const importersPackages = this.#packagesAt(from);
    if (!importersPackages && isRelative(specifier)) return this.#resolveOwn(specifier, from, kind);
    const found = importersPackages
      ? importersPackages.resolve(specifier, from, kind)
      : this.#resolvePackage(specifier, from, kind);
    if (found) return found.startsWith("file:") ? found : this.resolve(found, from, kind);
    throw new ImportError(
      `Cannot find module '${specifier}' from ${this.#nameOf(from)}: ` +
        "no installed package exports it.",
      kind,
      this.#projectPackages.explainMissing(specifier, from),
    );
  }

  /** Returns the packages that a file is part of. */
  #packagesAt(url: string): Packages | undefined {
    if (this.isOwn(url)) return undefined;
    if (this.#packages && url.startsWith(this.#packages.root)) return this.#packages;
    return this.#projectPackages.holds(url) ? this.#projectPackages : undefined;
  }

  #nameOf(url: string): string {
    const root = [this.#packages?.root, fileUrl("./", this.#project)]
      .find((folder) => folder && url.startsWith(folder));
    return this.#paths.get(url) ?? url.slice(root?.length);
  }

  /** Resolves what the tool's own code asks for. A declared package hides the project's. */
  #resolvePackage(specifier: string, from: string, kind: ImportKind): string | undefined {
    const problem = findImportProblem(specifier, this.#greeting.dependencies);
    if (!problem) return this.#packages?.resolve(specifier, this.#packages.root, kind);
    const project = this.#projectPackages;
    if (!this.#greeting.sealed && isPackage(specifier) && project.has(specifier, from)) {
      return project.resolve(specifier, from, kind);
    }
    throw new ImportError(problem.message, kind, { remedies: problem.remedies });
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
