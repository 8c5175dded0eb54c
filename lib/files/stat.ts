// Questions about a path, for callers to which one that is missing, closed or broken is all the same.
// Each follows symlinks.

export function tryStat(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return tryStat(path)?.isDirectory ?? false;
}

/** The real path of something that is there. For one that may not be yet, see `realPathOf`. */
export function tryRealPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}
