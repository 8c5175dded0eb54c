import { makePacer } from "../../concurrency/pace.ts";
import { walk } from "../../sandbox/linux/kernel/files.ts";
import { isGitFolder } from "../../sandbox/linux/scopes/repositories.ts";
import type { ChangeSet } from "../record/change_set.ts";

/**
 * Someone's later commit or branch may rest on the objects that a call wrote, though none of those
 * files has changed. So if a repository has been used since, this returns the paths that must stay:
 * the call's objects, or the whole repository if the call made it.
 */
export async function findGitDataInUse(
  changes: ChangeSet,
  { steps, kept }: { steps: ReadonlyMap<string, unknown>; kept: ReadonlyMap<string, unknown> },
): Promise<string[]> {
  const paths = [...steps.keys()];
  const candidates = new Set(
    paths.flatMap((path) => /^.*(?=\/objects\/|\/packed-refs$)/.exec(path) ?? []),
  );
  const ended = changes.paths.values().reduce(
    (last, { after }) => Math.max(last, after?.changed ?? 0),
    0,
  );
  const pace = makePacer();

  async function isUsed(repository: string, isNew: boolean): Promise<boolean> {
    for (const { suffix, status } of walk(repository, (suffix) => isNew || suffix !== "/objects")) {
      const path = repository + suffix;
      // Even `git status` rewrites the index. In a new repository, staging would add an object too.
      if (status.kind === "folder" || isNew && suffix === "/index") continue;
      if (changes.paths.has(path) ? kept.has(path) : isNew || status.changed >= ended) return true;
      await pace();
    }
    return false;
  }

  const inUse: string[][] = [];
  for (const repository of candidates.values().filter((path) => isGitFolder(path))) {
    const isNew = changes.paths.get(repository)?.before === null;
    if (!await isUsed(repository, isNew)) continue;
    // A loose ref that came back would hide a newer one that Git has packed since.
    if (kept.has(`${repository}/packed-refs`)) {
      inUse.push(paths.filter((path) => path.startsWith(`${repository}/refs/`)));
    }
    const prefix = isNew ? `${repository}/` : `${repository}/objects/`;
    inUse.push(paths.filter((path) => path.startsWith(prefix) && !changes.paths.get(path)!.before));
  }
  return inUse.flat();
}
