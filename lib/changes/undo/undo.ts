import { Failure } from "../../errors/failure.ts";
import { ScopeGuard } from "../../sandbox/linux/scopes/guard.ts";
import { withFileLock } from "../../sandbox/linux/scopes/lock.ts";
import type { Protection } from "../../sandbox/sandbox.ts";
import type { Journal } from "../journal.ts";
import type { Writer } from "../record/change_set.ts";
import { displayPath, groupPaths } from "../record/describe.ts";
import type { UndoReport } from "../summary.ts";
import { applyUndo } from "./apply.ts";
import { type Obstacle, planUndo } from "./plan.ts";

export interface UndoOptions {
  protection(): Protection;
  /** Throws if whoever asks may not undo what this tool wrote. */
  authorize?(writer: Writer, id: string): void;
  /** This is called for each tool whose changes are about to be reverted. */
  beforeUndo?(writer: Writer): void;
}

/**
 * Reverts one call, by default the latest that is not yet undone. The server does this outside the
 * sandbox, so it holds itself to the call's own scopes, and to what is protected now.
 */
export async function undoCall(
  journal: Journal,
  id: string | undefined,
  { protection, authorize, beforeUndo }: UndoOptions,
): Promise<UndoReport> {
  const opened = await journal.open(id, ({ undone }) => !undone);
  using folder = opened.folder;
  const [{ call }, { changes }] = [opened, folder];
  if (call.undone) {
    throw new Failure(`The changes "${call.id}" are already undone.`, { code: "conflict" });
  }
  if (!folder.tryLock()) {
    throw new Failure(`The changes "${call.id}" are being undone.`, { code: "conflict" });
  }
  for (const writer of changes.writers) authorize?.(writer, call.id);
  for (const writer of changes.writers) beforeUndo?.(writer);
  const write = changes.writers.flatMap((writer) => writer.write);
  const { steps, kept } = await withFileLock(async () => {
    const plan = await planUndo(changes, new ScopeGuard({ read: [], write }, protection));
    await applyUndo(plan.steps, folder);
    return plan;
  });
  const obstacles: Obstacle[] = ["changed_since", "too_large", "protected"];
  const left = obstacles.flatMap((obstacle) => {
    const paths = [...kept].filter(([, why]) => why === obstacle).map(([path]) => path);
    return paths.length > 0
      ? [[obstacle, paths.sort().map((at) => displayPath(at, journal.root))]]
      : [];
  });
  // A call that was undone only in part can be undone again, once the obstacles are gone.
  if (left.length === 0) journal.markUndone(call.id);
  return {
    id: call.id,
    tool: call.tool,
    restored: Object.values(groupPaths(steps, changes, journal.root)).flat().sort(),
    ...Object.fromEntries(left),
    ...changes.overflowed && { warning: "The call changed more paths than were recorded." },
  };
}
