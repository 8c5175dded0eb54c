import { type At, byPath, Descriptor, openAt, openWithoutLinks, statusAt } from "./files.ts";
import { check, syscall } from "./libc.ts";
import { AT_FDCWD, O_CREAT, O_EXCL, O_NONBLOCK, O_WRONLY, SYS } from "./numbers.ts";

/** Opens a file to read, without following a symlink or waiting on a FIFO that took its place. */
export function openToRead(path: string): Descriptor {
  return new Descriptor(openWithoutLinks(byPath(path), O_NONBLOCK));
}

/** Reads up to `length` bytes. It returns fewer only at the end of the file. */
export function readAt(file: number, offset: number, length: number): Uint8Array<ArrayBuffer> {
  const data = new Uint8Array(length);
  let done = 0;
  for (let read = 1; done < length && read > 0; done += read) {
    read = check(syscall(SYS.pread64, file, data.subarray(done), length - done, offset + done));
  }
  return data.subarray(0, done);
}

export function writeAt(file: number, offset: number, data: Uint8Array<ArrayBuffer>): void {
  for (let done = 0; done < data.length;) {
    const rest = data.subarray(done);
    done += check(syscall(SYS.pwrite64, file, rest, rest.length, offset + done));
  }
}

/** The content of a regular file, or undefined if it is anything else or is larger than `limit`. */
export function readSmallFile(path: string, limit: number): Uint8Array<ArrayBuffer> | undefined {
  const status = statusAt(byPath(path));
  if (status?.kind !== "file" || status.size > limit) return undefined;
  using file = openToRead(path);
  return readAt(file.number, 0, status.size);
}

export function writeNewFile(at: At, data: Uint8Array<ArrayBuffer>): void {
  using file = openAt(at, O_WRONLY | O_CREAT | O_EXCL, 0o666);
  writeAt(file.number, 0, data);
}

/** Runs `change` with an open folder made writable for its owner, and then puts its mode back. */
export function withWritableFolder<T>(folder: number, change: () => T): T {
  const { mode } = statusAt({ folder, name: "" })!;
  if (mode & 0o200) return change();
  const setMode = (to: number): number =>
    syscall(SYS.fchmodat, AT_FDCWD, `/proc/self/fd/${folder}`, to);
  setMode(mode | 0o200);
  try {
    return change();
  } finally {
    setMode(mode);
  }
}
