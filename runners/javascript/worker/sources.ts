import { pathFromURL } from "../internals.ts";
import type { Greeting, ToolFile } from "../messages.ts";
import { isRelative, localCandidates, missingFile, unimportable } from "../specifiers.ts";
import { stripTypes } from "../strip_types.ts";
import { builtinName, type Builtins } from "./builtins.ts";
import { NO_ADD_ONS } from "./fault.ts";
import { fileUrl } from "./file_url.ts";
import { Packages, type Verb } from "./packages.ts";
import { originalLine } from "./source_map.ts";

function notFound(message: string, verb: Verb): Error {
  const code = verb === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND";
  return Object.assign(new Error(message), { code });
}

/** All the code that a tool can load: its captured files and its packages, each known by a URL. */
export class Sources {
  readonly entry: string;
  readonly #greeting: Greeting;
  readonly #builtins: Builtins;
  readonly #packages?: Packages;
  readonly #project = Deno.cwd();
  readonly #paths = new Map<string, string>();
  readonly #resolved = new Map<string, string>();

  constructor(greeting: Greeting, builtins: Builtins) {
    this.#greeting = greeting;
    this.#builtins = builtins;
    if (greeting.packages) this.#packages = new Packages(greeting.packages);
    for (const path in greeting.files) this.#paths.set(fileUrl(path, this.#project), path);
    this.entry = fileUrl(greeting.entry, this.#project);
  }

  isOwn(url: string): boolean {
    return this.#paths.has(url);
  }

  /** The file is an ES module by its name or its package. Any other is tried as CommonJS first. */
  isModule(url: string): boolean {
    return this.isOwn(url) ? /\.m[jt]s$/.test(url) : this.#packages!.isModule(url);
  }

  code(url: string): string {
    if (url.endsWith(".node")) throw new Error(NO_ADD_ONS);
    const code = this.isOwn(url) ? this.#file(url).code : this.#packages!.text(url)!;
    return code.startsWith("#!") ? `//${code.slice(2)}` : code;
  }

  /** A file's URL, or `node:NAME`. */
  resolve(specifier: string, from: string, verb: Verb): string {
    const key = `${verb} ${from} ${specifier}`;
    let url = this.#resolved.get(key);
    if (url === undefined) this.#resolved.set(key, url = this.#resolve(specifier, from, verb));
    return url;
  }

  /** A position in running code as the tool's author would name it. */
  locate(url: string, line: number, column: number): string | undefined {
    // A stack shows URLs with their escapes undone.
    const href = fileUrl(url.slice("file://".length));
    if (this.isOwn(href)) {
      const { map } = this.#file(href);
      return `${this.#paths.get(href)}:${map ? originalLine(map, line, column) : line}`;
    }
    const root = this.#packages?.root;
    return root && href.startsWith(root) ? `${href.slice(root.length)}:${line}` : undefined;
  }

  #file(url: string): ToolFile {
    const { files } = this.#greeting;
    const path = this.#paths.get(url)!;
    if (files[path].typed) files[path] = stripTypes(files[path].code, this.#builtins.own("module"));
    return files[path];
  }

  #resolve(specifier: string, from: string, verb: Verb): string {
    const builtin = builtinName(specifier);
    if (builtin !== undefined) return `node:${builtin}`;
    const packages = this.#packages;
    const inPackage = packages && from.startsWith(packages.root);
    if (!inPackage) {
      if (isRelative(specifier)) return this.#resolveOwn(specifier, from, verb);
      const reason = unimportable(specifier, this.#greeting.dependencies);
      if (reason) throw notFound(reason, verb);
    }
    const found = packages?.resolve(specifier, inPackage ? from : packages.root, verb);
    if (found) return found.startsWith("file:") ? found : this.#resolve(found, from, verb);
    const importer = inPackage ? from.slice(packages.root.length) : this.#paths.get(from);
    throw notFound(
      `Cannot find module '${specifier}' from ${importer}: no installed package exports it.`,
      verb,
    );
  }

  #resolveOwn(specifier: string, from: string, verb: Verb): string {
    const path = this.#paths.get(from) ?? this.#greeting.entry;
    const found = localCandidates(specifier, path)
      .find((candidate) => Object.hasOwn(this.#greeting.files, candidate));
    if (found === undefined) throw notFound(missingFile(specifier, path), verb);
    return fileUrl(found, this.#project);
  }
}

/** `__filename` and `__dirname`. */
export function pathsOf(url: string): [string, string] {
  const path = pathFromURL(new URL(url));
  return [path, path.replace(/(?<=.)[\\/][^\\/]*$/, "")];
}
