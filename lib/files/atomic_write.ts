import { basename, dirname, join } from "node:path";
import { Failure, messageOf } from "../errors/failure.ts";
import { delay } from "../concurrency/delay.ts";
import { realPathOf } from "./real_path.ts";

export interface WriteOptions {
  /** The permission bits of a new file. An existing file keeps its own. */
  mode?: number;
  /**
   * The temporary file, which must be on the same file system. By default it is beside the target.
   */
  tempPath?: string;
  /** Runs just before the file is replaced. If it throws, the file is left as it is. */
  beforeReplace?(): void;
  /** Runs right after the file is replaced, before any other code in this process can read it. */
  afterReplace?(): void;
}

/**
 * Replaces a file so that a reader, or the disk after a crash, has either all of the old text or
 * all of the new. It writes through a symlink, and creates missing folders.
 */
export async function writeAtomic(
  path: string,
  text: string,
  { mode = 0o600, tempPath, beforeReplace, afterReplace }: WriteOptions = {},
): Promise<void> {
  const target = realPathOf(path);
  tempPath ??= join(dirname(target), `.${basename(target)}.tmp`);
  try {
    Deno.mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    using file = await createTempFile(tempPath);
    try {
      const bytes = new TextEncoder().encode(text);
      for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
      copyOwnerAndMode(lstatIfExists(target), tempPath, mode);
      await file.sync();
      beforeReplace?.();
      Deno.renameSync(tempPath, target);
    } catch (error) {
      Deno.removeSync(tempPath);
      throw error;
    } finally {
      file.unlockSync();
    }
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      `Cannot write ${path}: ${messageOf(error)}. The file is as it was. ` +
        "Check that the disk has space and the folder is writable, then try again.",
      { code: "unavailable" },
    );
  }
  afterReplace?.();
  await syncFolder(dirname(target));
}

/**
 * Creates the temporary file and locks it. Every writer of a target uses the same temporary name,
 * so a file left by a killed writer is removed by the next one. The lock tells the two cases apart:
 * a live writer holds it, and the kernel has released a dead writer's.
 */
async function createTempFile(tempPath: string): Promise<Deno.FsFile> {
  for (;;) {
    const found = lstatIfExists(tempPath);
    let file: Deno.FsFile | undefined;
    try {
      if (found && !found.isFile) {
        Deno.removeSync(tempPath);
        continue;
      }
      file = Deno.openSync(tempPath, { createNew: !found, read: true, write: !found, mode: 0o600 });
      if (!file.tryLockSync(true)) await delay(2);
      else if (lstatIfExists(tempPath)?.ino === file.statSync().ino) {
        if (!found) return file;
        Deno.removeSync(tempPath);
      }
      file.close();
    } catch (error) {
      file?.close();
      const lostRace = error instanceof Deno.errors[found ? "NotFound" : "AlreadyExists"];
      if (!lostRace) throw error;
    }
  }
}

function lstatIfExists(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}

function copyOwnerAndMode(old: Deno.FileInfo | undefined, tempPath: string, mode: number): void {
  if (Deno.build.os === "windows") return;
  try {
    if (old) Deno.chownSync(tempPath, Deno.uid() === 0 ? old.uid : null, old.gid);
  } catch {
    // This process is not in the old file's group, so the new file gets the default group.
  }
  const wanted = old ? old.mode! & 0o777 : mode;
  if (wanted !== (Deno.statSync(tempPath).mode! & 0o777)) Deno.chmodSync(tempPath, wanted);
}

async function syncFolder(path: string): Promise<void> {
  try {
    using folder = Deno.openSync(path);
    await folder.sync();
  } catch {
    // Windows and some network file systems cannot sync a folder. The write has still succeeded.
  }
}
