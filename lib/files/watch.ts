import { dirname } from "node:path";
import { isFolder } from "./stat.ts";
import { isWithin, realPathOf } from "./real_path.ts";
import { fingerprintOf } from "./fingerprint.ts";

/** Events within this time count as one change, because an editor saves in several steps. */
const DEBOUNCE_MS = 25;
const POLL_MS = 1_000;

/**
 * Calls `onChange` soon after any of the files is written, replaced, created or removed. It may
 * also be called when nothing changed. Returns a function that stops the watching.
 */
export function watchFiles(paths: string[], onChange: () => void): () => void {
  const files = paths.map(realPathOf);
  // A watch on a file ends when the file is replaced, so its nearest existing folder is watched.
  const watchers = new Map<string, Deno.FsWatcher>();
  let debounce: ReturnType<typeof setTimeout> | undefined;
  let polling: ReturnType<typeof setInterval> | undefined;
  let stopped = false;

  function scheduleChange(): void {
    if (stopped) return;
    debounce ??= setTimeout(() => {
      debounce = undefined;
      updateWatchers();
      onChange();
    }, DEBOUNCE_MS);
  }

  function unwatch(folder: string): void {
    watchers.get(folder)?.close();
    watchers.delete(folder);
  }

  function updateWatchers(): void {
    const folders = new Set(files.map(nearestFolder));
    for (const folder of watchers.keys()) if (!folders.has(folder)) unwatch(folder);
    for (const folder of folders) if (!watchers.has(folder)) watchFolder(folder).catch(poll);
    // A deeper folder may have appeared before the watch on its parent began.
    if (files.some((file) => !folders.has(nearestFolder(file)))) scheduleChange();
  }

  async function watchFolder(folder: string): Promise<void> {
    const watcher = Deno.watchFs(folder, { recursive: false });
    watchers.set(folder, watcher);
    for await (const { kind, paths, flag } of watcher) {
      if (kind === "access") continue;
      const leadsToFile = (path: string): boolean => files.some((file) => isWithin(path, file));
      if (flag === "rescan" || paths.some(leadsToFile)) scheduleChange();
      // The folder itself may have been removed, and its replacement needs a new watch.
      if (paths.includes(folder) && watchers.get(folder) === watcher) unwatch(folder);
    }
  }

  /** Falls back to polling when the system has run out of watches. */
  function poll(): void {
    if (stopped || polling !== undefined) return;
    let seen: string;
    polling = setInterval(() => {
      const fingerprints = files.map(fingerprintOf).join();
      if (fingerprints !== seen) scheduleChange();
      seen = fingerprints;
    }, POLL_MS);
  }

  updateWatchers();
  return () => {
    stopped = true;
    clearTimeout(debounce);
    clearInterval(polling);
    for (const folder of watchers.keys()) unwatch(folder);
  };
}

function nearestFolder(path: string): string {
  const folder = dirname(path);
  return folder === path || isFolder(folder) ? folder : nearestFolder(folder);
}
