import { makePacer } from "../../concurrency/pace.ts";
import { disarmRepositories } from "../../sandbox/linux/scopes/disarm.ts";
import { withFileLock } from "../../sandbox/linux/scopes/lock.ts";
import { splitWriteScopes } from "../../sandbox/scopes/paths.ts";
import type { CallFolder } from "./call_folder.ts";
import { Recording } from "./recording.ts";
import { readFullState, readState } from "./state.ts";

/** A tool's processes outlive a killed server by a moment, and file times advance in ticks. */
const GRACE_MICROSECONDS = 150_000;

/** Completes the log of a call whose server was killed, and does the clean-up that it missed. */
export async function recoverCall(folder: CallFolder): Promise<void> {
  const deadline = folder.aliveUntil + GRACE_MICROSECONDS;
  await folder.readLog();
  const { paths, writers } = folder.changes;
  const pace = makePacer();
  for (const { path, after } of paths.values()) {
    if (after !== undefined) continue;
    const state = readFullState(path);
    const isLater = state && state.kind !== "folder" && state.changed > deadline;
    if (isLater) folder.append({ type: "contested", path });
    folder.append({ type: "after", path, state });
    await pace();
  }
  const arrivals = [...paths.values()]
    .filter(({ path, before, after }) =>
      after && after.id !== before?.id && readState(path)?.id === after.id
    )
    .map(({ path }) => path);
  const granted = new Set(splitWriteScopes(writers.flatMap(({ write }) => write)).git);
  const recorder = new Recording(folder, () => []);
  await withFileLock(() => disarmRepositories(arrivals, { granted, recorder }));
  await recorder.finish();
}
