import { Semaphore } from "../../../concurrency/semaphore.ts";

const lock = new Semaphore(1);

/**
 * Runs one change to the file system at a time, across all of this server's tools. Saving a large
 * file or searching a folder lets the event loop turn, and no tool may alter what was checked
 * meanwhile. Reads never take this lock.
 */
export function withFileLock<T>(task: () => T | Promise<T>): Promise<T> {
  return lock.run(async () => await task());
}
