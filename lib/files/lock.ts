import { dirname } from "node:path";
import { Failure, messageOf, UsageFailure } from "../errors/failure.ts";
import { delay } from "../concurrency/delay.ts";

export interface LockOptions {
  /** How long to wait for another process. By default, as long as it takes. */
  timeoutMs?: number;
}

/** The last caller in line for each path. Only the first in line waits on the kernel. */
const lines = new Map<string, Promise<unknown>>();

/**
 * Runs `work` while holding the kernel's lock on the file at `path`, which is created if need be
 * and never removed. Callers in this process take turns in order. It is not re-entrant.
 */
export function withLock<T>(
  path: string,
  work: () => T | Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const turn = (lines.get(path) ?? Promise.resolve()).then(async () => {
    using file = openLockFile(path);
    return await holding(file, work, { path, ...options });
  });
  const done: Promise<unknown> = turn.catch(() => {}).then(() =>
    lines.get(path) === done && lines.delete(path)
  );
  lines.set(path, done);
  return turn;
}

/**
 * Locks a folder itself, which writes nothing to it. Windows and NFS cannot, and there `work` runs
 * without the lock, so take a `withLock` as well.
 */
export async function withFolderLock<T>(
  path: string,
  work: () => T | Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  using folder = openLockable(path);
  return await (folder ? holding(folder, work, { path, ...options }) : work());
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

function openLockable(path: string): Deno.FsFile | undefined {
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

async function holding<T>(
  file: Deno.FsFile,
  work: () => T | Promise<T>,
  { path, timeoutMs = Infinity }: LockOptions & { path: string },
): Promise<T> {
  // A blocking lock could not be given up, and would keep this process from ending.
  const deadline = performance.now() + timeoutMs;
  for (let ms = 1; !file.tryLockSync(true); ms = Math.min(ms * 1.1, 50)) {
    if (performance.now() > deadline) {
      throw new Failure(
        `Another process has held the lock on ${path} for ${timeoutMs / 1000} s. ` +
          "Nothing was changed. Try again, or end the toolkiln that is stuck.",
      );
    }
    await delay(ms);
  }
  try {
    return await work();
  } finally {
    // Closing is not enough: a child between fork and exec shares the descriptor.
    file.unlockSync();
  }
}
