import { LIMITS } from "../../product/limits.ts";
import type { Backend } from "../backend.ts";
import { makeFoldersAhead } from "../implied_folders.ts";
import { guardTree } from "./reaper.ts";
import type { Exit, Launch, Listener, ProcessTree } from "../sandbox.ts";
import { emptyScratch, removeScratch } from "../scratch.ts";
import { Watchdog } from "./watchdog.ts";

/** Starts a tree that is held to its limits and leaves nothing behind, however it ends. */
export async function startTree(
  launch: Launch,
  listener: Listener,
  { backend, confined }: { backend: Backend; confined: boolean },
): Promise<ProcessTree> {
  const started = await backend.start(launch, listener, confined).catch(async (error) => {
    await removeScratch(launch.scratch);
    throw error;
  });
  const release = guardTree(started.reaperKey);
  let limit: Exit["limit"];
  const watchdog = new Watchdog(started, {
    ...launch.policy,
    scratch: launch.scratch,
    scratchBytes: LIMITS.scratchBytes,
    onExceeded(exceeded) {
      limit ??= exceeded;
      started.kill();
    },
  });
  const ended = started.finished.then(async (exit) => {
    await watchdog.stop();
    release();
    await removeScratch(launch.scratch);
    if (limit === "cache") await emptyScratch(launch.policy.cache!).catch(() => {});
    return limit ? { ...exit, limit } : exit;
  });
  const calls = started.calls ?? makeFoldersAhead(launch.policy);
  return {
    pid: started.pid,
    beginCall: () => calls.beginCall(),
    endCall: () => calls.endCall(),
    send: started.send,
    setBusy: (busy) => watchdog.setBusy(busy),
    sweep: started.sweep,
    kill: started.kill,
    ended,
  };
}
