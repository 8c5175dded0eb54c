import { makePacer } from "../../concurrency/pace.ts";
import { Failure, messageOf } from "../../errors/failure.ts";
import { type At, openAt, pinPath } from "../../sandbox/linux/kernel/files.ts";
import { check, syscall } from "../../sandbox/linux/kernel/libc.ts";
import { AT_FDCWD, AT_REMOVEDIR, O_PATH, SYS } from "../../sandbox/linux/kernel/numbers.ts";
import { findRoot, parentOf } from "../../sandbox/scopes/paths.ts";
import type { CallFolder } from "../record/call_folder.ts";
import { type Entry, hasSameContent, readFullState, readState } from "../record/state.ts";
import { needsOnlyMode, type Step } from "./plan.ts";
import { findSharedFile, rewriteInPlace, stageEntry } from "./stage.ts";

type Restore = Step & { before: Entry };

/**
 * Carries out a plan. Every old version is first made under a temporary name, so a full disk stops
 * the undo before it has changed anything. Each then takes its place in one rename.
 */
export async function applyUndo(steps: Step[], folder: CallFolder): Promise<void> {
  const pace = makePacer();
  const restores = steps.filter((step): step is Restore => step.before !== null);
  const replacements = restores.filter((step) => !needsOnlyMode(step));
  // The call may have made a folder read-only, as Go does, and entries in it must still change.
  const closed = [...new Set(steps.map(({ path }) => parentOf(path)))]
    .map((path) => ({ path, state: readState(path) }))
    .filter(({ state }) => state?.kind === "folder" && !(state.mode & 0o200));
  for (const { path, state } of closed) setMode(path, state!.mode | 0o200);
  try {
    const staged = await stageAll(replacements, { steps, folder });
    // A rename cannot put a folder in a file's place, or a file in a folder's.
    const inTheWay = new Set(
      replacements.filter(({ before, current }) =>
        before.kind === "folder" || current?.kind === "folder"
      ).map(({ path }) => path),
    );
    for (const step of steps.toReversed()) {
      if (step.current && findRoot(inTheWay, step.path)) remove(step);
      await pace();
    }
    for (const step of replacements) {
      using at = pinPath(step.path);
      const temporary = staged.get(step);
      if (temporary) moveIntoPlace(temporary, at);
      else check(syscall(SYS.mkdirat, at.folder, at.name, 0o700));
      await pace();
    }
    for (const step of steps.toReversed()) {
      if (!step.before && readState(step.path)) remove(step);
      await pace();
    }
  } finally {
    for (const { path, state } of closed) {
      if (readState(path)?.id === state!.id) setMode(path, state!.mode);
    }
  }
  for (const { path, before } of restores.toReversed()) {
    if (before.kind !== "link") setMode(path, before.mode);
    await pace();
  }
}

/** Returns the temporary path of each entry but a folder. If any fails, none is left behind. */
async function stageAll(
  replacements: Restore[],
  { steps, folder }: { steps: Step[]; folder: CallFolder },
): Promise<Map<Step, string>> {
  const pace = makePacer();
  const staged = new Map<Step, string>();
  const stagedFiles = new Map<string, string>();
  const leaving = new Set(steps.filter((step) => !needsOnlyMode(step)).map(({ path }) => path));
  const rewrites: [path: string, before: Entry][] = [];
  try {
    for (const step of replacements.filter(({ before }) => before.kind !== "folder")) {
      const { before, current, movedTo } = step;
      let home = parentOf(step.path);
      while (leaving.has(home)) home = parentOf(home);
      const temporary = `${home}/.toolkiln-undo-${crypto.randomUUID()}`;
      // A moved file goes back as itself, and a file's names become one file again.
      const isOwnInode = before.links > 1 && current?.id === before.id;
      const shared = stagedFiles.get(before.id) ??
        (movedTo
          ? leaving.has(movedTo) || before.links > 1 ? movedTo : undefined
          : isOwnInode
          ? step.path
          : findSharedFile(before, folder));
      staged.set(step, temporary);
      await stageEntry(step, temporary, { folder, shared });
      if (before.kind === "file" && !stagedFiles.has(before.id)) {
        stagedFiles.set(before.id, temporary);
        if (shared && !movedTo && !hasSameContent(readFullState(temporary)!, before)) {
          rewrites.push([temporary, before]);
        }
      }
      await pace();
    }
    // Staging can take long, and the plan's check of each path was made before it.
    const edited = steps.find(hasChangedSincePlan);
    if (edited) throw new Error(`${edited.path} has just been changed. Undo again`);
    for (const [path, before] of rewrites) await rewriteInPlace(path, before, folder);
    return staged;
  } catch (error) {
    for (const path of staged.values()) if (readState(path)) remove({ path, current: null });
    throw new Failure(
      `Nothing was undone, as the old files could not be put back: ${messageOf(error)}.`,
      { code: "unavailable" },
    );
  }
}

function hasChangedSincePlan({ path, current }: Step): boolean {
  const now = readState(path);
  if (now?.id !== current?.id) return true;
  return now?.kind === "file" && (now.size !== current?.size || now.modified !== current.modified);
}

function moveIntoPlace(temporary: string, { folder, name }: At): void {
  using from = pinPath(temporary);
  check(syscall(SYS.renameat, from.folder, from.name, folder, name));
  // A rename does nothing at all if both names are already the same file.
  syscall(SYS.unlinkat, from.folder, from.name, 0);
}

function remove({ path, current }: Pick<Step, "path" | "current">): void {
  using at = pinPath(path);
  check(syscall(SYS.unlinkat, at.folder, at.name, current?.kind === "folder" ? AT_REMOVEDIR : 0));
}

function setMode(path: string, mode: number): void {
  using at = pinPath(path);
  using entry = openAt(at, O_PATH);
  syscall(SYS.fchmodat, AT_FDCWD, entry.path, mode);
}
