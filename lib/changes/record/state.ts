import { readAt } from "../../sandbox/linux/kernel/file_content.ts";
import {
  type At,
  type FileStatus,
  leadsNowhere,
  openAt,
  pinPath,
  readLinkAt,
  statusAt,
} from "../../sandbox/linux/kernel/files.ts";
import { Errno } from "../../sandbox/linux/kernel/libc.ts";
import { ERROR, O_NONBLOCK } from "../../sandbox/linux/kernel/numbers.ts";

/** Reading a larger file would hold the server up, so its size and time stand for its content. */
export const DIGEST_BYTES = 8 * 1024 * 1024;

export interface Entry extends FileStatus {
  /** Where a symlink leads. */
  target?: string;
  /** A file has this if its content was read. */
  digest?: string;
}

/** What is at a path, or null if nothing is. */
export type State = Entry | null;

/**
 * Reads the state of a path. A path through a symlink counts as absent, because it names some other
 * file. `onContent` asks for a file's digest, and is given the bytes that were read for it.
 */
export function readState(
  path: string,
  onContent?: (content: Uint8Array<ArrayBuffer>) => void,
): State {
  try {
    using at = pinPath(path);
    const status = statusAt(at);
    if (status?.kind === "link") return { ...status, target: readLinkAt(at) };
    const content = onContent && status && readSmall(at, status);
    if (!content) return status ?? null;
    onContent(content);
    return { ...status, digest: digestOf(content) };
  } catch (error) {
    if (error instanceof Errno && leadsNowhere(error.number)) return null;
    throw error;
  }
}

export function readFullState(path: string): State {
  return readState(path, () => {});
}

export function digestOf(content: Uint8Array): string {
  return process.getBuiltinModule("node:crypto").hash("sha256", content, "base64url");
}

/** Tells whether two states look alike to a user, even if they are not the same inode. */
export function isAlike(a: State, b: State): boolean {
  if (!a || !b) return a === b;
  if (a.kind !== b.kind || a.mode !== b.mode || a.target !== b.target) return false;
  return a.kind !== "file" || hasSameContent(a, b);
}

export function hasSameContent(a: Entry, b: Entry): boolean {
  if (a.digest && b.digest) return a.digest === b.digest;
  return a.size === b.size && a.modified === b.modified;
}

function readSmall(at: At, { kind, size }: FileStatus): Uint8Array<ArrayBuffer> | undefined {
  if (kind !== "file" || size > DIGEST_BYTES) return undefined;
  try {
    using file = openAt(at, O_NONBLOCK);
    return readAt(file.number, 0, size);
  } catch (error) {
    // A file that its owner has closed to us is known by its size and time.
    if (error instanceof Errno && error.number === ERROR.EACCES) return undefined;
    throw error;
  }
}
