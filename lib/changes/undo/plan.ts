import { makePacer } from "../../concurrency/pace.ts";
import { byPath, listNames } from "../../sandbox/linux/kernel/files.ts";
import type { Change, ScopeGuard } from "../../sandbox/linux/scopes/guard.ts";
import { isGitFolder } from "../../sandbox/linux/scopes/repositories.ts";
import { foldName } from "../../sandbox/scopes/names.ts";
import { nameOf, parentOf } from "../../sandbox/scopes/paths.ts";
import type { ChangeSet, PathChange } from "../record/change_set.ts";
import { hasSameContent, isAlike, readFullState, readState, type State } from "../record/state.ts";
import { findGitDataInUse } from "./git.ts";

/** Why a path is left as it is. A `dependent` one is kept only for the sake of another. */
export type Obstacle = "changed_since" | "too_large" | "protected" | "dependent";

/** One path to put back. */
export interface Step extends PathChange {
  current: State;
  /** Where the file's content is now, if the call only moved it. */
  movedTo?: string;
}

export interface UndoPlan {
  /** Parents come before their children. */
  steps: Step[];
  kept: Map<string, Obstacle>;
}

/** Works out what can be put back without overwriting anyone's later work, or losing any file. */
export async function planUndo(changes: ChangeSet, guard: ScopeGuard): Promise<UndoPlan> {
  const pace = makePacer();
  const steps = new Map<string, Step>();
  const kept = new Map<string, Obstacle>();
  /** For each of the call's original files, a path at which it still is as the call left it. */
  const survivors = new Map<string, string>();
  const changed = new Set(changes.list());
  for (const change of [...changed, ...changes.paths.values().filter((it) => !changed.has(it))]) {
    const { path, before, after = null, contested } = change;
    const current = readFullState(path);
    const isAsLeft = !contested && isAlike(current, after);
    if (isAsLeft && after) survivors.set(after.id, path);
    // What the call made counts as its own once more, so that a repository it cloned can go.
    const wasMade = after && current && after.id !== before?.id && !changes.originals.has(after.id);
    if (wasMade && (isAsLeft || current.id === after.id)) guard.markOwn(current);
    await pace();
    if (!changed.has(change) || isRestored(before, current)) continue;
    // A deleted socket or FIFO held no data, and the program that used it makes a new one.
    if (before?.kind === "other" && !current) continue;
    steps.set(path, { ...change, current });
    if (!isAsLeft) kept.set(path, "changed_since");
    else if (changes.isTooLarge(change)) kept.set(path, "too_large");
  }
  // A new file may be all that is left of content that was not kept, as after `gzip dump.sql`.
  if (changes.overflowed || kept.values().some((why) => why === "too_large")) {
    for (const { path, current } of steps.values()) {
      const isNew = current?.kind === "file" && !changes.originals.has(current.id);
      if (isNew && !kept.has(path)) kept.set(path, "too_large");
    }
  }

  for (const step of steps.values()) {
    const { path, before } = step;
    if (kept.has(path)) continue;
    if (!guard.mayChange(path, changeFor(step))) kept.set(path, "protected");
    else if (before?.kind === "file" && !changes.saved.has(before.id) && !needsOnlyMode(step)) {
      step.movedTo = survivors.get(before.id);
      if (!step.movedTo) kept.set(path, "changed_since");
    }
    await pace();
  }
  for (const path of findNewRepositories(steps)) kept.set(path, "protected");
  for (const path of await findGitDataInUse(changes, { steps, kept })) {
    if (!kept.has(path)) kept.set(path, "dependent");
  }
  await keepDependents(steps, kept);
  return { steps: [...steps.values().filter(({ path }) => !kept.has(path))], kept };
}

/** The entry is already the right one, and only its mode is not. */
export function needsOnlyMode({ before, after, current }: Step): boolean {
  if (!before || !after || before.kind !== current?.kind) return false;
  if (before.kind !== "file") return before.kind !== "link";
  return before.id === after.id &&
    (before.digest ? before.digest === after.digest : hasSameContent(before, after));
}

/** A file whose content was not read is only known to be back if it is the same inode. */
function isRestored(before: State, current: State): boolean {
  const isKnown = before?.kind !== "file" || before.digest || before.id === current?.id;
  return Boolean(isKnown) && isAlike(before, current);
}

function changeFor(step: Step): Change {
  const { before, current } = step;
  if (needsOnlyMode(step)) return "edit";
  // Only an empty folder is ever removed, which cannot take a protected path along.
  if (!before) return current?.kind === "folder" ? "edit" : "remove";
  return before.kind === "folder" ? "mkdir" : before.kind === "file" ? "put" : "put_link";
}

/** Names that were harmless when the call deleted them could now make a folder a repository. */
function findNewRepositories(steps: Map<string, Step>): string[] {
  const returning = steps.values().filter(({ before, current }) => before && !current);
  return [...Map.groupBy(returning, ({ path }) => parentOf(path))].flatMap(([folder, group]) => {
    const paths = group.map(({ path }) => path);
    const names = paths.map((path) => foldName(nameOf(path)));
    return isGitFolder(folder, names) && !isGitFolder(folder) ? paths : [];
  });
}

/** Keeps each path that cannot go back unless a kept one does, until there are no more. */
async function keepDependents(
  steps: Map<string, Step>,
  kept: Map<string, Obstacle>,
): Promise<void> {
  const pace = makePacer();
  const origins = Map.groupBy(steps.values(), ({ before }) => before?.id);
  const isUndone = (path: string): boolean => steps.has(path) && !kept.has(path);

  function findObstacle(step: Step): Obstacle | undefined {
    const { path, before, after, current } = step;
    // Removing a moved file would lose it, unless it also returns to where it came from.
    const sources = after?.kind === "file" ? origins.get(after.id) ?? [] : [];
    if (sources.some((source) => kept.has(source.path))) return "dependent";
    const parent = parentOf(path);
    if (before && !isUndone(parent) && readState(parent)?.kind !== "folder") return "changed_since";
    if (current?.kind !== "folder" || before?.kind === "folder") return undefined;
    const staying = [...listNames(byPath(path))].map((name) => `${path}/${name}`)
      .filter((child) => !isUndone(child));
    if (staying.length === 0) return undefined;
    return staying.every((child) => kept.has(child)) ? "dependent" : "changed_since";
  }

  for (let count = -1; count !== kept.size;) {
    count = kept.size;
    for (const step of [...steps.values()].reverse()) {
      const obstacle = kept.has(step.path) ? undefined : findObstacle(step);
      if (obstacle) kept.set(step.path, obstacle);
      await pace();
    }
  }
}
