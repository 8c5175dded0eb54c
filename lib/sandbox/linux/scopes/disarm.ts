import { posix } from "node:path";
import { makePacer } from "../../../concurrency/pace.ts";
import { formatGitConfig, type GitSetting, parseGitConfig } from "../../../git/config.ts";
import { isInertSetting } from "../../../git/data.ts";
import type { ChangeRecorder } from "../../sandbox.ts";
import { foldName } from "../../scopes/names.ts";
import { findRoot, nameOf, parentOf } from "../../scopes/paths.ts";
import { readSmallFile, withWritableFolder, writeNewFile } from "../kernel/file_content.ts";
import { byPath, listNames, pinPath, statusAt, walk } from "../kernel/files.ts";
import { check, syscall } from "../kernel/libc.ts";
import { SYS } from "../kernel/numbers.ts";
import { isGitFolder } from "./repositories.ts";

/** An unfinished rebase or cherry-pick lists commands that `--continue` would run. */
const SEQUENCES = ["rebase-merge", "rebase-apply", "sequencer"];
const MAX_BYTES = 1024 * 1024;

/**
 * Makes sure that no repository which a call has made can have the user's Git run a program.
 * `arrivals` holds each folder, and each entry named `.git`, that the call made or moved. Returns
 * a description of each thing that was turned off.
 */
export async function disarmRepositories(
  arrivals: Iterable<string>,
  { granted, recorder }: { granted: Set<string>; recorder?: Pick<ChangeRecorder, "beforeChange"> },
): Promise<string[]> {
  const pace = makePacer();
  const [repositories, dotGits] = [new Set<string>(), new Set<string>()];
  const disabled: string[] = [];
  for (const path of arrivals) {
    try {
      const kind = statusAt(byPath(path))?.kind;
      if (kind && foldName(nameOf(path)) === ".git") dotGits.add(path);
      if (kind === "folder" && (dotGits.has(path) || isGitFolder(path))) repositories.add(path);
    } catch {
      // Git cannot enter a folder that we cannot, and the other repositories must still be disarmed.
    }
    await pace();
  }

  /** A journal that cannot be written must not leave a repository armed. */
  const record = (path: string): Promise<void> | undefined =>
    recorder?.beforeChange(path, { losesContent: true }).catch(() => {});

  async function remove(path: string): Promise<void> {
    await record(path);
    using at = pinPath(path);
    withWritableFolder(at.folder, () => check(syscall(SYS.unlinkat, at.folder, at.name, 0)));
  }

  async function disable(path: string): Promise<void> {
    const kind = statusAt(byPath(path))?.kind;
    if (!kind) return;
    const isTaken = statusAt(byPath(`${path}.disabled`)) !== undefined;
    const target = isTaken ? `${parentOf(path)}/${crypto.randomUUID()}` : `${path}.disabled`;
    const moved = kind === "folder" ? [...walk(path)].map(({ suffix }) => suffix) : [];
    for (const suffix of ["", ...moved]) {
      for (const root of [path, target]) await record(root + suffix);
    }
    using at = pinPath(path);
    withWritableFolder(at.folder, () => {
      const result = syscall(SYS.renameat, at.folder, at.name, at.folder, nameOf(target));
      // A longer name may not fit, in the folder or on the disk.
      if (result < 0) check(syscall(SYS.unlinkat, at.folder, at.name, 0));
    });
    disabled.push(path);
  }

  /** The file is always replaced, because a tool that is kept alive may still have it open. */
  async function rewrite(path: string, edit: (text: string) => string | undefined): Promise<void> {
    const text = readSmallFile(path, MAX_BYTES);
    const edited = text && edit(new TextDecoder().decode(text));
    if (edited === undefined) return await disable(path);
    await remove(path);
    using at = pinPath(path);
    withWritableFolder(at.folder, () => writeNewFile(at, new TextEncoder().encode(edited)));
  }

  /** A pointer may only go straight to a repository that is known to be safe. */
  const checkPointer = (path: string, prefix: string): Promise<void> =>
    rewrite(path, (text) => {
      const target = text.startsWith(prefix) && follow(parentOf(path), text.slice(prefix.length));
      const isSafe = target && (repositories.has(target) || granted.has(target));
      return isSafe ? text : undefined;
    });

  const filterSettings = (path: string): Promise<void> =>
    rewrite(path, (text) => {
      const isKept = (setting: GitSetting): boolean =>
        `${setting.section}.${setting.name}` === "core.worktree"
          ? dotGits.has(`${follow(parentOf(path), setting.value)}/.git`)
          : isInertSetting(setting);
      const { kept = [], dropped = [] } = Object.groupBy(
        parseGitConfig(text),
        (setting) => isKept(setting) ? "kept" : "dropped",
      );
      disabled.push(...dropped.map(({ section, name }) => `${path}: ${section}.${name}`));
      return formatGitConfig(kept);
    });

  const steps: (() => Promise<void>)[] = [];
  for (const path of dotGits.difference(repositories)) {
    steps.push(() => checkPointer(path, "gitdir: "));
  }
  for (const folder of repositories) {
    steps.push(
      () => filterSettings(`${folder}/config`),
      () => filterSettings(`${folder}/config.worktree`),
      () => checkPointer(`${folder}/commondir`, ""),
      ...SEQUENCES.map((name) => () => disable(`${folder}/${name}`)),
      async () => {
        const hooks = byPath(`${folder}/hooks`);
        if (statusAt(hooks)?.kind !== "folder") return await disable(hooks.name);
        // Git runs a hook by its exact name, and none of those has a dot.
        const live = [...listNames(hooks)].filter((name) => !foldName(name).includes("."));
        for (const name of live) await disable(`${hooks.name}/${name}`);
      },
      async () => {
        // Git would write through a symlink, to wherever it leads.
        if (findRoot(repositories, parentOf(folder))) return;
        for (const { suffix, status } of walk(folder)) {
          if (status.kind === "link" && !suffix.endsWith(".disabled")) {
            await disable(folder + suffix);
          }
          await pace();
        }
      },
    );
  }
  // A step that fails, as on a full disk, has already removed its file. The others must still run.
  for (const step of steps) await step().catch(() => {});
  return disabled;
}

/** Where a path leads from a folder, unless it has a `..` that a symlink could later redirect. */
function follow(folder: string, text: string): string | undefined {
  const path = text.replace(/\n$/, "");
  return posix.normalize(path) === path ? posix.resolve(folder, path) : undefined;
}
