import { dirname, join } from "node:path";
import { Failure } from "../../errors/failure.ts";
import { realPathOf } from "../../files/real_path.ts";
import { tryStat } from "../../files/stat.ts";

/** A Skill or script from elsewhere is copied here, because a tool's files lie in its project. */
export const COPIES = "toolkiln.skills";
export const GENERATED = /^(node_modules|__pycache__|venv)$/;
const MOST_FILES = 2_000;
const MOST_BYTES = 200e6;

/** Hidden files are left out, as a `.env` must not be copied into a repository. So are links. */
export function* listFiles(top: string, prefix: string = ""): Generator<string> {
  for (const { name, isFile, isDirectory } of Deno.readDirSync(join(top, prefix))) {
    if (name.startsWith(".") || GENERATED.test(name)) continue;
    if (isDirectory) yield* listFiles(top, `${prefix}${name}/`);
    else if (isFile) yield prefix + name;
  }
}

/** Collects the files in order, and stops early if there are too many. */
export function collectFiles(found: IteratorObject<string>): string[] {
  const files = found.take(MOST_FILES + 1).toArray().sort();
  if (files.length > MOST_FILES) throw new Failure(`It has more than ${MOST_FILES} files.`);
  return files;
}

/** Copies files, given relative to `origin`, to the same places in `target`. */
export function copyFiles(files: string[], origin: string, target: string): void {
  const bytes = files.reduce((sum, file) => sum + Deno.statSync(join(origin, file)).size, 0);
  if (bytes > MOST_BYTES) throw new Failure(`It is larger than ${MOST_BYTES / 1e6} MB.`);
  for (const file of files) {
    const copy = join(target, file);
    // A tool that may write in the project could have left a link to a file outside it.
    if (realPathOf(copy) !== copy) throw new Failure(`${copy} is a symlink, or lies beneath one.`);
    Deno.mkdirSync(dirname(copy), { recursive: true });
    if (tryStat(copy)) Deno.removeSync(copy);
    Deno.copyFileSync(join(origin, file), copy);
  }
}
