import { basename, dirname, join, resolve } from "node:path";
import { realPathOf } from "../files/real_path.ts";
import { tryStat } from "../files/stat.ts";
import { readGitConfig } from "./config.ts";

/** Where a work tree's repository is kept. The two differ only in a linked worktree. */
export interface GitFolders {
  /** Holds the work tree's own `HEAD` and index. */
  own: string;
  /** Holds the objects, the branches, the settings and the hooks. */
  common: string;
}

/** Follows a `.git`, which in a linked worktree or a submodule is a file that names the folder. */
export function findGitFolders(dotGit: string): GitFolders {
  const own = followPointer(dotGit, "gitdir: ") ?? dotGit;
  return { own, common: followPointer(join(own, "commondir"), "") ?? own };
}

/**
 * For a linked worktree, returns the work tree of the repository that it belongs to. Any folder can
 * hold a `.git` file that names a repository, so that repository must name the worktree in return.
 */
export function findMainCheckout(workTree: string): string | undefined {
  const dotGit = join(workTree, ".git");
  const own = followPointer(dotGit, "gitdir: ");
  if (!own || followPointer(join(own, "gitdir"), "") !== dotGit) return undefined;
  // The folder is REPOSITORY/.git/worktrees/NAME.
  const common = dirname(dirname(own));
  return basename(common) === ".git" && basename(dirname(own)) === "worktrees"
    ? dirname(common)
    : undefined;
}

/**
 * Every path that decides what Git runs in a work tree: the given config files, the repository's,
 * those that they include, and the hooks and templates that any of them names. An include counts
 * whatever its condition, because a condition such as the current branch can become true later.
 */
export function findGitSettings(
  workTree: string | undefined,
  { home, configs = [] }: { home: string; configs?: string[] },
): string[] {
  const folders = workTree ? Object.values(findGitFolders(join(workTree, ".git"))) : [];
  const own = folders.flatMap((
    folder,
  ) => [join(folder, "config"), join(folder, "config.worktree")]);
  const files = new Map([...configs, ...own].map((file) => [realPathOf(file), file]));
  const named: string[] = [];
  const expand = (from: string, path: string): string =>
    resolve(from, path.replace(/^~(?=\/|$)/, () => home));
  for (const file of files.values()) {
    for (const { section, name, value } of readGitConfig(file)) {
      const key = `${section}.${name}`;
      if (value === "") continue;
      if (key === "include.path" || key === "includeif.path") {
        const included = expand(dirname(file), value);
        named.push(included);
        if (!files.has(realPathOf(included))) files.set(realPathOf(included), included);
      } else if (key === "core.hookspath" || key === "init.templatedir") {
        named.push(expand(workTree ?? home, value));
      } else if (key === "core.fsmonitor" && value.includes("/")) {
        named.push(expand(workTree ?? home, value));
      }
    }
  }
  return [...configs, ...own, ...named];
}

function followPointer(file: string, prefix: string): string | undefined {
  if (!tryStat(file)?.isFile) return undefined;
  try {
    const text = Deno.readTextFileSync(file).trimEnd();
    if (text.startsWith(prefix)) {
      return realPathOf(resolve(dirname(file), text.slice(prefix.length)));
    }
  } catch { /* Git could not read it either. */ }
}
