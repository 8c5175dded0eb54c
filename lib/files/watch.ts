import { dirname } from "node:path";
import { isFolder } from "./stat.ts";
import { isWithin, realPathOf } from "./real_path.ts";
import { fingerprintOf } from "./fingerprint.ts";

/** Long enough for the several steps of one save to be heard as one change. */
const SETTLE_MS = 25;
const POLL_MS = 1_000;

/**
 * Calls `onChange` soon after any of the files is written, replaced, created or removed, and now
 * and then without cause. Returns a function that stops watching.
 */
export function watchFiles(paths: string[], onChange: () => void): () => void {
  const files = paths.map(realPathOf);
  // A watch on a file ends when the file is replaced, so its nearest existing folder is watched.
  const watchers = new Map<string, Deno.FsWatcher>();
  let settling: ReturnType<typeof setTimeout> | undefined;
  let polling: ReturnType<typeof setInterval> | undefined;
  let stopped = false;

  function changed(): void {
    if (stopped) return;
    settling ??= setTimeout(() => {
      settling = undefined;
      arm();
      onChange();
    }, SETTLE_MS);
  }

  function drop(folder: string): void {
    watchers.get(folder)?.close();
    watchers.delete(folder);
  }

  function arm(): void {
    const folders = new Set(files.map(nearestFolder));
    for (const folder of watchers.keys()) if (!folders.has(folder)) drop(folder);
    for (const folder of folders) if (!watchers.has(folder)) listen(folder).catch(poll);
    // A deeper folder may have appeared before the watch on its parent began.
    if (files.some((file) => !folders.has(nearestFolder(file)))) changed();
  }

  async function listen(folder: string): Promise<void> {
    const watcher = Deno.watchFs(folder, { recursive: false });
    watchers.set(folder, watcher);
    for await (const { kind, paths, flag } of watcher) {
      if (kind === "access") continue;
      const leadsToFile = (path: string): boolean => files.some((file) => isWithin(path, file));
      if (flag === "rescan" || paths.some(leadsToFile)) changed();
      // The folder itself may be gone, and one made in its place needs a new watch.
      if (paths.includes(folder) && watchers.get(folder) === watcher) drop(folder);
    }
  }

  /** For when the system has no watches left to give. */
  function poll(): void {
    if (stopped || polling !== undefined) return;
    let seen: string;
    polling = setInterval(() => {
      const stamps = files.map(fingerprintOf).join();
      if (stamps !== seen) changed();
      seen = stamps;
    }, POLL_MS);
  }

  arm();
  return () => {
    stopped = true;
    clearTimeout(settling);
    clearInterval(polling);
    for (const folder of watchers.keys()) drop(folder);
  };
}

function nearestFolder(path: string): string {
  const folder = dirname(path);
  return folder === path || isFolder(folder) ? folder : nearestFolder(folder);
}
