import { findGitFolders } from "../../git/repository.ts";
import { isGitScope } from "./names.ts";

// These work on absolute POSIX paths that are already normal, and are quick enough for every call.

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Every folder on the way to a path, from the top, and then the path itself. */
export function prefixesOf(path: string): string[] {
  return path === "/" ? [] : [...prefixesOf(parentOf(path)), path];
}

/** The nearest of `roots` that is `path` or holds it. */
export function findRoot(roots: ReadonlySet<string>, path: string): string | undefined {
  for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
    if (roots.has(path.slice(0, end))) return path.slice(0, end);
  }
}

/** Replaces each scope named `.git` with its repository's folders, wherever they are. */
export function splitWriteScopes(scopes: string[]): { plain: string[]; git: string[] } {
  const { plain = [], git = [] } = Object.groupBy(
    scopes,
    (scope) => isGitScope(scope) ? "git" : "plain",
  );
  return { plain, git: [...new Set(git.flatMap((path) => Object.values(findGitFolders(path))))] };
}
