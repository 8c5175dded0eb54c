import { isRelative, splitPackage } from "../../specifiers.ts";
import { filePath, fileUrl } from "../file_url.ts";
import { isAddOn } from "./add_ons.ts";
import { mapSubpath, type Target } from "./package_maps.ts";

export type ImportKind = "import" | "require";

interface Manifest {
  type?: string;
  main?: string;
  exports?: Target;
  imports?: Target;
}

const FILE_ENDINGS = ["", ".js", ".json", ".node"];
const INDEX_ENDINGS = ["/index.js", "/index.json", "/index.node"];

/** Finds and reads installed files as Node would. A compiled binary has no resolver for them. */
export class Packages {
  /** The URL of the parent of `node_modules`, with a slash at its end. */
  readonly root: string;
  readonly #texts = new Map<string, string | undefined>();
  readonly #manifests = new Map<string, Manifest | undefined>();
  readonly #read = Deno.readTextFileSync;
  readonly #stat = Deno.statSync;

  constructor(folder: string) {
    this.root = fileUrl("./", folder);
  }

  /** Returns nothing for a folder, or for a file that is missing or lies outside the packages. */
  text(url: string): string | undefined {
    if (!this.#texts.has(url)) this.#texts.set(url, this.#readText(url));
    return this.#texts.get(url);
  }

  /** Returns the "type" of the package that a file belongs to. */
  typeOf(url: string): string | undefined {
    return this.folders(url).map((folder) => this.#manifest(folder)).find(Boolean)?.type;
  }

  /** Returns the URL of a file, or the name that a package's `imports` gives in place of one. */
  resolve(specifier: string, from: string, kind: ImportKind): string | undefined {
    const conditions = [kind, "node", "module-sync", "default"];
    if (isRelative(specifier)) return this.#file(new URL(specifier, from).href);
    if (specifier.startsWith("file:")) return this.#file(new URL(specifier).href);
    if (/^(\/|\w:\\)/.test(specifier)) return this.#file(fileUrl(specifier));
    if (specifier.startsWith("#")) {
      const folder = this.folders(from).find((folder) => this.#manifest(folder));
      const target = folder && mapSubpath(this.#manifest(folder)!.imports, specifier, conditions);
      return target && (this.resolve(target, folder, kind) ?? target);
    }
    const { name, subpath } = splitPackage(specifier);
    for (const parent of this.folders(from)) {
      const folder = `${parent}node_modules/${name}/`;
      const manifest = this.#manifest(folder);
      if (!manifest) continue;
      if (!manifest.exports) return this.#file(new URL(subpath, folder).href);
      const target = mapSubpath(manifest.exports, subpath, conditions) ??
        mapSubpath(manifest.exports, subpath, ["import", "require", ...conditions]);
      return target && this.#file(new URL(target, folder).href);
    }
    return undefined;
  }

  #file(url: string): string | undefined {
    const path = url.replace(/\/$/, "");
    const find = (base: string, endings: string[]): string | undefined =>
      endings.map((ending) => base + ending).find((file) => this.#exists(file));
    const direct = path === url ? find(path, FILE_ENDINGS) : undefined;
    if (direct) return direct;
    const main = this.#manifest(`${path}/`)?.main;
    const mainPath = main && new URL(main, `${path}/`).href.replace(/\/$/, "");
    return (mainPath && find(mainPath, [...FILE_ENDINGS, ...INDEX_ENDINGS])) ||
      find(path, INDEX_ENDINGS);
  }

  #exists(url: string): boolean {
    if (!isAddOn(url)) return this.text(url) !== undefined;
    try {
      return url.startsWith(this.root) && this.#stat(filePath(url)).isFile;
    } catch {
      return false;
    }
  }

  /** Lists the folders from that of `url` up to the root. */
  protected folders(url: string): string[] {
    const folders = [];
    for (let end = url.lastIndexOf("/"); end >= this.root.length - 1;) {
      folders.push(url.slice(0, end + 1));
      end = url.lastIndexOf("/", end - 1);
    }
    return folders;
  }

  #manifest(folder: string): Manifest | undefined {
    if (!this.#manifests.has(folder)) {
      const text = this.#readText(`${folder}package.json`);
      this.#manifests.set(folder, text === undefined ? undefined : JSON.parse(text));
    }
    return this.#manifests.get(folder);
  }

  #readText(url: string): string | undefined {
    if (!url.startsWith(this.root)) return undefined;
    try {
      return this.#read(filePath(url)).replace(/^\ufeff/, "");
    } catch {
      return undefined;
    }
  }
}
