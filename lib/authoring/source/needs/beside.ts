import { join, posix } from "node:path";
import type { Runtimes } from "../../../calls/runtimes.ts";
import type { Entry } from "../../../catalog/entry.ts";
import { tryStat } from "../../../files/stat.ts";
import { readSource } from "../path.ts";
import { withDeclaredPackages } from "./packages.ts";

/** The ways in which each language asks where the running file is. */
const OWN_LOCATION = /__file__|__dir(name|__)|import\.meta\.|BASH_SOURCE|dirname\W+\$\{?0/i;
const SCRIPT_FOLDERS = ["scripts", "bin"];

/**
 * Adds what a file that has just been read needs from its surroundings: the packages of a manifest
 * beside it, and a read scope for each data file that it names. The user approves them as usual.
 */
export async function withSurroundings(
  entry: Entry,
  { root, runtimes }: { root: string; runtimes: Pick<Runtimes, "interpreter"> },
): Promise<Entry> {
  const own = posix.dirname(entry.source_path!);
  const above = posix.dirname(own);
  // A manifest at the project's root describes the project, unless the script lies beside it.
  const isInPackage = SCRIPT_FOLDERS.includes(posix.basename(own)) && above !== ".";
  const readManifest = (name: string): string | undefined =>
    (isInPackage ? [own, above] : [own]).values().map((folder) => join(root, folder, name))
      .filter((path) => tryStat(path)?.isFile).map(readSource).next().value;
  const complete = await withDeclaredPackages(entry, runtimes, readManifest);
  const { read = [], unsandboxed } = entry.permissions ?? {};
  const isCovered = (path: string): boolean =>
    read.some((scope) => scope === "." || `${path}/`.startsWith(`${posix.normalize(scope)}/`));
  const data = namedData(entry, root, isInPackage ? [own, above] : [own])
    .filter((path) => !isCovered(path));
  if (data.length === 0 || unsandboxed) return complete;
  return { ...complete, permissions: { ...entry.permissions, read: [...read, ...data] } };
}

/** A false match costs only a scope that the user is shown, so the text need not be parsed. */
function namedData(
  { source_path, source, files }: Entry,
  root: string,
  folders: string[],
): string[] {
  const captured = { ...files, [source_path!]: source! };
  const code = Object.values(captured).filter((text) => OWN_LOCATION.test(text)).join("\n");
  if (!code) return [];
  const names = new Set(code.split(/["'`/\n]/));
  return folders.flatMap((folder) =>
    [...Deno.readDirSync(join(root, folder))]
      .filter(({ name, isSymlink }) => names.has(name) && !name.startsWith(".") && !isSymlink)
      .map(({ name }) => posix.join(folder, name))
  ).filter((path) => !Object.hasOwn(captured, path)).sort();
}
