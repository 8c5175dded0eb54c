import { findRoot, parentOf } from "../../sandbox/scopes/paths.ts";
import type { ChangeSet, PathChange } from "./change_set.ts";

export type ChangeKind = "created" | "modified" | "deleted";

export function kindOf({ before, after }: PathChange): ChangeKind {
  return !before ? "created" : after ? "modified" : "deleted";
}

/** Writes a path as replies do: relative to the project if it lies there. */
export function displayPath(path: string, root?: string): string {
  if (root === undefined || !findRoot(new Set([root]), path)) return path;
  return path.slice(root.length + 1) || ".";
}

/**
 * Lists changes as a person would. A folder is named only if nothing in it is, and with a final
 * slash. All that happened within a `.git` is one item.
 */
export function groupPaths(
  changes: PathChange[],
  all: ChangeSet,
  root?: string,
): Record<ChangeKind, string[]> {
  const groups = {
    created: new Set<string>(),
    modified: new Set<string>(),
    deleted: new Set<string>(),
  };
  const parents = new Set(changes.map(({ path }) => parentOf(path)));
  for (const change of changes) {
    const { path, before, after } = change;
    const dotGit = /^.*?\/\.git(?=\/)/.exec(path)?.[0];
    const isFolder = (after ?? before)?.kind === "folder";
    if (dotGit) {
      const whole = all.paths.get(dotGit);
      groups[whole ? kindOf(whole) : "modified"].add(`${displayPath(dotGit, root)}/`);
    } else if (!isFolder || before && after || !parents.has(path)) {
      groups[kindOf(change)].add(displayPath(path, root) + (isFolder ? "/" : ""));
    }
  }
  return {
    created: [...groups.created],
    modified: [...groups.modified],
    deleted: [...groups.deleted],
  };
}
