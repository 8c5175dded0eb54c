// These functions follow symlinks and never throw. They are for callers that treat a missing path,
// an unreadable one and a broken link alike.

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

/** Resolves a path that exists. Use `realPathOf` for one that may not exist yet. */
export function tryRealPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}
