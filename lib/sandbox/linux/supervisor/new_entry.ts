import { type At, openAt } from "../kernel/files.ts";
import { syscall } from "../kernel/libc.ts";
import { AT_FDCWD, MODE_BITS, O_PATH, SYS } from "../kernel/numbers.ts";
import type { SupervisedTree } from "./family.ts";
import type { Notification } from "./notification.ts";
import { type Location, MissingFolder, type PathArgument, resolvePath } from "./resolve.ts";

/**
 * Resolves the path at which a tool is about to make something. A write scope need not exist, and
 * its name does not say whether it is a file or a folder. A path that goes on beneath it does, so
 * the folder is made then, as are any missing folders above a scope.
 */
export async function resolveNewEntry(
  call: Notification,
  argument: PathArgument,
  { files, processes }: SupervisedTree,
): Promise<Location> {
  while (true) {
    try {
      return resolvePath(call, argument, processes);
    } catch (error) {
      if (!(error instanceof MissingFolder) || error.rest.includes("..")) throw error;
      const target = [error.path, ...error.rest.filter((name) => name !== ".")].join("/");
      const { guard } = files;
      const isWanted = guard.isInWriteScope(target) || guard.leadsToScope(target);
      if (!isWanted || !guard.leadsToScope(error.path)) throw error;
      call.confirm();
      await files.makeImpliedFolder(error.path);
    }
  }
}

/** In a scope, the owner can always read a file and enter a folder, because the journal must. */
export function keepReadable(mode: number, isFolder: boolean): number {
  return mode & MODE_BITS | (isFolder ? 0o500 : 0o400);
}

/** The mode that a new entry gets, once the tool's umask is applied. */
export function modeForNewEntry(call: Notification, asked: number, isFolder = false): number {
  return keepReadable(asked & ~parseInt(call.status("Umask"), 8), isFolder);
}

let ownUmask: number | undefined;

/** The kernel has also applied the server's umask to a new entry, which this takes back. */
export function undoOwnUmask(at: At, mode: number): void {
  if (!(mode & (ownUmask ??= Deno.umask()))) return;
  using entry = openAt(at, O_PATH);
  syscall(SYS.fchmodat, AT_FDCWD, entry.path, mode);
}
