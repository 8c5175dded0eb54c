import { close, open } from "./descriptors.ts";
import { check, Errno, syscall } from "./libc.ts";
import {
  AT_EMPTY_PATH,
  AT_FDCWD,
  AT_SYMLINK_NOFOLLOW,
  ERROR,
  O_CLOEXEC,
  O_DIRECTORY,
  O_NOFOLLOW,
  O_PATH,
  RESOLVE_NO_SYMLINKS,
  SYS,
} from "./numbers.ts";
import { decodePath } from "./path_bytes.ts";

// Deno's own file functions cannot work relative to a descriptor, or on a name that is not UTF-8.

/** A name in a folder that is held open. An empty name means the descriptor's own file. */
export interface At {
  folder: number;
  name: string;
}

export type FileKind = "file" | "folder" | "link" | "fifo" | "other";

export interface FileStatus {
  kind: FileKind;
  /** This tells the file from every other, whatever names it has or is given. */
  id: string;
  mode: number;
  size: number;
  links: number;
  uid: number;
  gid: number;
  /** When the content last changed, in microseconds. */
  modified: number;
  /** When the content, the attributes or a name last changed, in microseconds. */
  changed: number;
}

/** An open descriptor that `using` closes. */
export class Descriptor {
  readonly number: number;

  /** Takes the result of a system call, and throws if that failed. */
  constructor(result: number) {
    this.number = check(result);
  }

  /** A path that leads to this very file, for the calls that take no descriptor. */
  get path(): string {
    return `/proc/self/fd/${this.number}`;
  }

  [Symbol.dispose](): void {
    close(this.number);
  }
}

/** The kinds by the top four bits of a mode, which are also the `d_type` of a listing. */
const KINDS: Record<number, FileKind> = { 1: "fifo", 4: "folder", 8: "file", 10: "link" };
const BASIC_STATS_AND_BIRTH = 0xfff;
const statx = new DataView(new ArrayBuffer(256));
const how = new BigInt64Array(new ArrayBuffer(24));
const linkText = new Uint8Array(4096);

export function byPath(path: string): At {
  return { folder: AT_FDCWD, name: path };
}

/** Tells whether an error number means that a path, or a folder on its way, is not there. */
export function leadsNowhere(error: number): boolean {
  return error === ERROR.ENOENT || error === ERROR.ENOTDIR || error === ERROR.ELOOP;
}

/** Like `lstat`. The result is undefined if nothing is there, and other failures throw. */
export function statusAt({ folder, name }: At): FileStatus | undefined {
  const flags = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;
  const result = syscall(SYS.statx, folder, name, flags, BASIC_STATS_AND_BIRTH, statx);
  if (leadsNowhere(-result)) return undefined;
  check(result);
  const int = (at: number): number => statx.getUint32(at, true);
  const time = (at: number): number =>
    Number(statx.getBigInt64(at, true)) * 1e6 + Math.floor(int(at + 8) / 1e3);
  const mode = statx.getUint16(28, true);
  return {
    kind: KINDS[mode >> 12] ?? "other",
    // An inode's number is given out again once it is freed, so its time of birth is added.
    id: `${int(136)}.${int(140)}.${int(36)}.${int(32)}.${int(88)}`,
    mode: mode & 0o7777,
    size: int(40) + int(44) * 2 ** 32,
    links: int(16),
    uid: int(20),
    gid: int(24),
    modified: time(112),
    changed: time(96),
  };
}

/** Opens an entry, but never what a symlink in its place leads to. */
export function openAt({ folder, name }: At, flags: number, mode = 0): Descriptor {
  if (name === "") return new Descriptor(open(`/proc/self/fd/${folder}`, flags & ~O_NOFOLLOW));
  return new Descriptor(syscall(SYS.openat, folder, name, flags | O_NOFOLLOW | O_CLOEXEC, mode));
}

/** Opens a path only if no part of it is a symlink. A failure is the negated error number. */
export function openWithoutLinks({ folder, name }: At, flags: number): number {
  how[0] = BigInt(flags | O_CLOEXEC);
  how[2] = BigInt(RESOLVE_NO_SYMLINKS);
  return syscall(SYS.openat2, folder, name, how, how.byteLength);
}

/** Holds open the folder of a path that has no symlink before its last name. */
export function pinPath(path: string): At & Disposable {
  const slash = path.lastIndexOf("/");
  const folder = check(openWithoutLinks(byPath(path.slice(0, slash + 1)), O_PATH | O_DIRECTORY));
  return { folder, name: path.slice(slash + 1), [Symbol.dispose]: () => close(folder) };
}

/** The target of a symlink, or undefined if the entry is not one. */
export function readLinkAt({ folder, name }: At): string | undefined {
  const length = syscall(SYS.readlinkat, folder, name, linkText, linkText.length);
  return length < 0 ? undefined : decodePath(linkText.subarray(0, length));
}

/** Where an open file is now. A pipe or a socket has a description in place of a path. */
export function pathOfDescriptor(descriptor: number): string {
  const path = readLinkAt(byPath(`/proc/self/fd/${descriptor}`));
  if (path === undefined) throw new Errno(ERROR.ENAMETOOLONG);
  return path;
}

export interface ListedEntry {
  name: string;
  /** Some file systems give `other` for every entry. */
  kind: FileKind;
  /** The entry's `struct linux_dirent64`. */
  record: Uint8Array;
}

/** Reads the next entries of an open folder, as many as fit in `bytes`. */
export function readEntries(folder: number, bytes: number): ListedEntry[] {
  const buffer = new Uint8Array(bytes);
  const length = check(syscall(SYS.getdents64, folder, buffer, bytes));
  const entries: ListedEntry[] = [];
  for (let at = 0; at < length;) {
    const record = buffer.subarray(at, at += buffer[at + 16] | buffer[at + 17] << 8);
    const name = decodePath(record.subarray(19, record.indexOf(0, 19)));
    entries.push({ name, kind: KINDS[record[18]] ?? "other", record });
  }
  return entries;
}

export function* listNames(at: At): Generator<string> {
  using folder = openAt(at, O_DIRECTORY);
  for (let entries; (entries = readEntries(folder.number, 8192)).length > 0;) {
    for (const { name } of entries) if (name !== "." && name !== "..") yield name;
  }
}

/** Yields everything beneath a folder, parents first. `suffix` starts with a slash. */
export function* walk(
  root: string,
  enters: (suffix: string) => boolean = () => true,
): Generator<{ suffix: string; status: FileStatus }> {
  const folders = [""];
  for (const folder of folders) {
    for (const name of listNames(byPath(root + folder))) {
      const suffix = `${folder}/${name}`;
      const status = statusAt(byPath(root + suffix));
      if (status?.kind === "folder" && enters(suffix)) folders.push(suffix);
      if (status) yield { suffix, status };
    }
  }
}
