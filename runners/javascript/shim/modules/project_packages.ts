import { splitPackage } from "../../specifiers.ts";
import { filePath, fileUrl } from "../file_url.ts";
import { type ImportKind, Packages } from "./packages.ts";

/**
 * The packages in the project's own `node_modules`. The tool's `read` scopes are their only bound,
 * because pnpm, workspaces and `npm link` keep a package elsewhere and leave a symlink to it.
 */
export class ProjectPackages extends Packages {
  readonly #resolved = new Set<string>();
  readonly #realPath = Deno.realPathSync;
  readonly #lstat = Deno.lstatSync;
  readonly #read = Deno.readTextFileSync;

  constructor() {
    super("/");
  }

  holds(url: string): boolean {
    return this.#resolved.has(url) || (this.#resolved.size > 0 && url.includes("/node_modules/"));
  }

  has(specifier: string, from: string): boolean {
    return this.#find(specifier, from) !== undefined;
  }

  /** As in Node, a file is known by its real path, beside which its own dependencies lie. */
  override resolve(specifier: string, from: string, kind: ImportKind): string | undefined {
    const found = super.resolve(specifier, from, kind);
    if (!found?.startsWith("file:")) return found;
    const real = fileUrl(this.#realPath(filePath(found)));
    this.#resolved.add(real);
    // The link may lie in a scope while its target does not, and then this names the target.
    if (real !== found) this.#lstat(filePath(real));
    return real;
  }

  /** Gives the refusal as a cause, if a package is there and the tool may not read it. */
  explainMissing(specifier: string, from: string): ErrorOptions {
    const folder = this.#find(specifier, from);
    try {
      if (folder) this.#read(`${this.#realPath(folder)}/package.json`);
      return {};
    } catch (cause) {
      return { cause };
    }
  }

  #find(specifier: string, from: string): string | undefined {
    const { name } = splitPackage(specifier);
    return this.folders(from).map((folder) => filePath(`${folder}node_modules/${name}`))
      .find((path) => {
        try {
          return this.#lstat(path);
        } catch {
          return false;
        }
      });
  }
}
