import { basename, dirname, join } from "node:path";
import { Failure, messageOf } from "../errors/failure.ts";
import { delay } from "../concurrency/delay.ts";
import { realPathOf } from "./real_path.ts";

export interface WriteOptions {
  /** For a file that does not exist yet. */
  mode?: number;
  /** Where the text is written first, on the same file system. By default, beside the file. */
  draft?: string;
  /** Runs just before the file is replaced, and throws to leave it as it is. */
  beforeReplace?(): void;
  /** Runs once it is replaced, before anything else in this process can read it. */
  afterReplace?(): void;
}

/**
 * Replaces a file so that readers, and the disk after a crash, have the old text or the new, whole.
 * A symlink is written through, and missing folders are created.
 */
export async function writeAtomic(
  path: string,
  text: string,
  { mode = 0o600, draft, beforeReplace, afterReplace }: WriteOptions = {},
): Promise<void> {
  const target = realPathOf(path);
  draft ??= join(dirname(target), `.${basename(target)}.tmp`);
  try {
    Deno.mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    using file = await claim(draft);
    try {
      const bytes = new TextEncoder().encode(text);
      for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
      copyAccess(infoOf(target), draft, mode);
      await file.sync();
      beforeReplace?.();
      Deno.renameSync(draft, target);
    } catch (error) {
      Deno.removeSync(draft);
      throw error;
    } finally {
      file.unlockSync();
    }
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      `Cannot write ${path}: ${messageOf(error)}. The file is as it was. ` +
        "Check that the disk has space and the folder is writable, then try again.",
    );
  }
  afterReplace?.();
  await syncFolder(dirname(target));
}

/**
 * Creates the draft and locks it. A file has one draft name, so the next writer meets whatever a
 * killed one left, and tells it from a live writer's draft by the lock.
 */
async function claim(draft: string): Promise<Deno.FsFile> {
  for (;;) {
    const found = infoOf(draft);
    let file: Deno.FsFile | undefined;
    try {
      if (found && !found.isFile) {
        Deno.removeSync(draft);
        continue;
      }
      file = Deno.openSync(draft, { createNew: !found, read: true, write: !found, mode: 0o600 });
      if (!file.tryLockSync(true)) await delay(2);
      else if (infoOf(draft)?.ino === file.statSync().ino) {
        if (!found) return file;
        Deno.removeSync(draft);
      }
      file.close();
    } catch (error) {
      file?.close();
      const lostRace = error instanceof Deno.errors[found ? "NotFound" : "AlreadyExists"];
      if (!lostRace) throw error;
    }
  }
}

function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}

function copyAccess(old: Deno.FileInfo | undefined, draft: string, mode: number): void {
  if (Deno.build.os === "windows") return;
  try {
    if (old) Deno.chownSync(draft, Deno.uid() === 0 ? old.uid : null, old.gid);
  } catch {
    // Only a member of the group may keep it.
  }
  const wanted = old ? old.mode! & 0o777 : mode;
  if (wanted !== (Deno.statSync(draft).mode! & 0o777)) Deno.chmodSync(draft, wanted);
}

async function syncFolder(path: string): Promise<void> {
  try {
    using folder = Deno.openSync(path);
    await folder.sync();
  } catch {
    // Windows and some network file systems cannot sync a folder. The new file is in place.
  }
}
