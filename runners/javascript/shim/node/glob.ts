import type { Dirent } from "node:fs";
import type { Builtins } from "../modules/builtins.ts";
import { filePath } from "../file_url.ts";

type Pattern = string | string[];
type Options = { cwd?: string | URL; exclude?: string[] | ((entry: never) => boolean) };
type Entry = string | Dirent;

/** The folders that open a pattern, up to the first name that holds any glob syntax. */
const LITERAL_PREFIX = /^[^*?[\]{}()!\\]*\//;

/**
 * Patches the glob functions of `node:fs` to start in the folder that a pattern names. They would
 * start by reading the working directory, so `data/*.txt` would need access to the whole project.
 */
export function globFromPrefix(exports: object, builtins: Builtins): void {
  const fs = exports as typeof import("node:fs");
  const { globSync } = fs;

  function search(patterns: Pattern, options: Options = {}): Entry[] {
    const path = builtins.load<typeof import("node:path")>("path");
    const { cwd = ".", exclude } = options;
    const root = typeof cwd === "string" ? cwd : filePath(cwd.href);
    if (Deno.permissions.querySync({ name: "read", path: root }).state === "granted") {
      return globSync(patterns, options as object);
    }
    const found = [patterns].flat().flatMap((pattern) => {
      const [prefix = ""] = LITERAL_PREFIX.exec(pattern) ?? [];
      const complete = (entry: Entry): Entry =>
        typeof entry === "string" ? path.join(prefix, entry) : entry;
      return globSync(pattern.slice(prefix.length) || ".", {
        ...options,
        cwd: path.resolve(root, prefix),
        // Node gives this function a bare name in some places and a whole path in others.
        exclude: typeof exclude === "function"
          ? (entry: Entry) => exclude(entry as never) || exclude(complete(entry) as never)
          : exclude?.map((excluded) => path.resolve(root, excluded)),
      } as object).map(complete);
    });
    return [...new Set(found)];
  }

  Object.assign(fs.promises, {
    async *glob(patterns: Pattern, options?: Options): AsyncGenerator<Entry> {
      yield* search(patterns, options);
    },
  });
  Object.assign(fs, {
    globSync: search,
    glob(patterns: Pattern, ...rest: unknown[]): void {
      const callback = rest.pop() as (error: unknown, entries?: Entry[]) => void;
      Promise.try(search, patterns, rest[0] as Options)
        .then((entries) => callback(null, entries), callback);
    },
  });
}
