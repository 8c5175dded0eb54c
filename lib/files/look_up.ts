// Questions about a path, for callers to which one that is missing, closed or broken is all the same.
// Each follows symlinks.

export function infoAt(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return infoAt(path)?.isDirectory ?? false;
}

/** The real path of something that is there. For one that may not be yet, see `realPathOf`. */
export function existingPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}
