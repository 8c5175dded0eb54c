import { openToRead } from "../../sandbox/linux/kernel/file_content.ts";
import { type At, type Descriptor, openAt, pinPath } from "../../sandbox/linux/kernel/files.ts";
import { check, longs, syscall } from "../../sandbox/linux/kernel/libc.ts";
import { AT_FDCWD, O_CREAT, O_EXCL, O_WRONLY, SYS } from "../../sandbox/linux/kernel/numbers.ts";
import { type CallFolder, copy } from "../record/call_folder.ts";
import { type Entry, hasSameContent, readFullState } from "../record/state.ts";
import type { Step } from "./plan.ts";

const S_IFIFO = 0o010000;

/** Makes the old version of a step's entry at `path`, a temporary name. It changes nothing else. */
export async function stageEntry(
  { before, movedTo }: Step & { before: Entry },
  path: string,
  { folder, shared }: { folder: CallFolder; shared?: string },
): Promise<void> {
  using at = pinPath(path);
  if (before.kind === "link") {
    return void check(syscall(SYS.symlinkat, before.target!, at.folder, at.name));
  }
  if (before.kind !== "file") {
    return void check(syscall(SYS.mknodat, at.folder, at.name, S_IFIFO | before.mode, 0));
  }
  if (shared && tryLink(shared, at)) return;
  using file = openAt(at, O_WRONLY | O_CREAT | O_EXCL, 0o600);
  if (movedTo) {
    using source = openToRead(movedTo);
    await copy([source.number, 0], [file.number, 0], before.size);
  } else await folder.restoreInto(file.number, folder.changes.saved.get(before.id)!.extent!);
  // This matters when root undoes a change in another user's project, and fails harmlessly
  // otherwise.
  syscall(SYS.fchown, file.number, before.uid, before.gid);
  keepTimeIfUnread(file, before);
}

/**
 * The journal's link to a file that had several names, if nobody has changed the file since.
 * Linking to it keeps the file one with its other names, which the call may never have touched.
 */
export function findSharedFile(before: Entry, folder: CallFolder): string | undefined {
  const { link, left = before } = folder.changes.saved.get(before.id) ?? {};
  const current = link && readFullState(`${folder.path}/${link}`);
  return current && hasSameContent(current, left) ? `${folder.path}/${link}` : undefined;
}

/** Writes the old content into the file itself, which changes it under all of its names. */
export async function rewriteInPlace(
  path: string,
  before: Entry,
  folder: CallFolder,
): Promise<void> {
  const extent = folder.changes.saved.get(before.id)!.extent!;
  using at = pinPath(path);
  syscall(SYS.fchmodat, at.folder, at.name, before.mode | 0o200);
  using file = openAt(at, O_WRONLY);
  await folder.restoreInto(file.number, extent);
  check(syscall(SYS.ftruncate, file.number, extent[1]));
  keepTimeIfUnread(file, before);
}

function tryLink(source: string, { folder, name }: At): boolean {
  using from = pinPath(source);
  return syscall(SYS.linkat, from.folder, from.name, folder, name, 0) === 0;
}

/**
 * A restored file gets the present time, so that build tools notice it. One that was too large to
 * read is known by its time, and keeps it so that an earlier call can still be undone.
 */
function keepTimeIfUnread(file: Descriptor, { digest, modified }: Entry): void {
  if (digest) return;
  const time = [Math.floor(modified / 1e6), modified % 1e6 * 1e3];
  syscall(SYS.utimensat, AT_FDCWD, file.path, longs(...time, ...time), 0);
}
