import { dirname } from "node:path";
import { Failure, messageOf, UsageFailure } from "../errors/failure.ts";
import { delay } from "../concurrency/delay.ts";

export interface LockOptions {
  /** How long to wait for another process to release the lock. By default there is no limit. */
  timeoutMs?: number;
}

/** The end of this process's queue for each lock. Only the head of a queue asks the kernel. */
const queues = new Map<string, Promise<unknown>>();

/**
 * Runs `work` while holding an exclusive lock on the file at `path`, which is created if necessary
 * and never removed. Callers in one process get the lock in order. The lock is not re-entrant.
 */
export function withLock<T>(
  path: string,
  work: () => T | Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const turn = (queues.get(path) ?? Promise.resolve()).then(async () => {
    using file = openLockFile(path);
    return await runLocked(file, work, { path, ...options });
  });
  const done: Promise<unknown> = turn.catch(() => {}).then(() =>
    queues.get(path) === done && queues.delete(path)
  );
  queues.set(path, done);
  return turn;
}

/**
 * Runs `work` while holding a lock on a folder, so that no lock file is written into it. Windows
 * and NFS cannot lock a folder and run `work` unlocked, so callers must use `withLock` as well.
 */
export async function withFolderLock<T>(
  path: string,
  work: () => T | Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  using folder = openFolderIfLockable(path);
  return await (folder ? runLocked(folder, work, { path, ...options }) : work());
}

function openLockFile(path: string): Deno.FsFile {
  try {
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return Deno.openSync(path, { create: true, read: true, write: true, mode: 0o600 });
  } catch (error) {
    throw new UsageFailure(
      `Cannot open the lock ${path}: ${messageOf(error)}. Its folder must be writable.`,
    );
  }
}

function openFolderIfLockable(path: string): Deno.FsFile | undefined {
  let folder: Deno.FsFile | undefined;
  try {
    folder = Deno.openSync(path);
    folder.tryLockSync(true);
    return folder;
  } catch {
    folder?.close();
    return undefined;
  }
}

async function runLocked<T>(
  file: Deno.FsFile,
  work: () => T | Promise<T>,
  { path, timeoutMs = Infinity }: LockOptions & { path: string },
): Promise<T> {
  // This polls, because a blocking wait cannot time out and would keep the process from exiting.
  const deadline = performance.now() + timeoutMs;
  for (let ms = 1; !file.tryLockSync(true); ms = Math.min(ms * 1.1, 50)) {
    if (performance.now() > deadline) {
      throw new Failure(
        `Another process has held the lock on ${path} for ${timeoutMs / 1000} s. ` +
          "Nothing was changed. Try again, or end the toolkiln that is stuck.",
        { code: "conflict" },
      );
    }
    await delay(ms);
  }
  try {
    return await work();
  } finally {
    // Closing the file may not release the lock: a child between fork and exec shares it.
    file.unlockSync();
  }
}
