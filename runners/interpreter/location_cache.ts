import { tryStat } from "../../lib/files/stat.ts";
import { writeCached } from "./cache_file.ts";
import type { Interpreter } from "../runner.ts";

/** The result of a search. `key` holds the search's inputs, and `stamps` the files that it saw. */
interface CachedLocation {
  key: string;
  interpreter: Interpreter;
  stamps: Record<string, string>;
}

/** Gives the interpreter that `file` records, if the key is the same and no file has changed. */
export function readLocation(file: string, key: string): Interpreter | undefined {
  try {
    const cached: CachedLocation = JSON.parse(Deno.readTextFileSync(file));
    const isCurrent = cached.key === key &&
      Object.entries(cached.stamps).every(([path, stamp]) => stampOf(path) === stamp);
    return isCurrent ? cached.interpreter : undefined;
  } catch {
    return undefined;
  }
}

/** `paths` are those whose change, arrival or removal could change the answer. */
export function writeLocation(
  file: string,
  { paths, ...cached }: Omit<CachedLocation, "stamps"> & { paths: string[] },
): void {
  const stamps = Object.fromEntries(paths.map((path) => [path, stampOf(path)]));
  writeCached(file, JSON.stringify({ ...cached, stamps }));
}

function stampOf(path: string): string {
  const info = tryStat(path);
  return info ? `${info.ino} ${info.size} ${info.mtime?.getTime()}` : "absent";
}
