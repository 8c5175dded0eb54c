import { longs, must, syscall, word } from "./libc.ts";
import { AF_UNIX, AT_FDCWD, O_CLOEXEC, SOCK_STREAM, SOL_SOCKET, SYS } from "./numbers.ts";

const SCM_RIGHTS = 1;
const MSG_DONTWAIT = 0x40;
const MSG_CMSG_CLOEXEC = 0x40000000;
const decoder = new TextDecoder();
const page = new Uint8Array(8192);

export function open(path: string | Uint8Array<ArrayBuffer>, flags = 0, from = AT_FDCWD): number {
  return syscall(SYS.openat, from, path, flags | O_CLOEXEC);
}

export function close(descriptor: number): void {
  if (descriptor >= 0) syscall(SYS.close, descriptor);
}

/** Reads a small file under /proc. The result is empty if its process has gone. */
export function readProc(path: string): string {
  const file = open(`/proc/${path}`);
  if (file < 0) return "";
  const length = syscall(SYS.read, file, page, page.length);
  close(file);
  return decoder.decode(page.subarray(0, Math.max(0, length)));
}

export function readProcLink(path: string): string {
  const length = syscall(SYS.readlinkat, AT_FDCWD, `/proc/${path}`, page, page.length);
  return decoder.decode(page.subarray(0, Math.max(0, length)));
}

export function pipe(): number[] {
  const ends = new Int32Array(2);
  must(syscall(SYS.pipe2, ends, O_CLOEXEC), "make a pipe");
  return [...ends];
}

export function socketPair(): number[] {
  const ends = new Int32Array(2);
  must(syscall(SYS.socketpair, AF_UNIX, SOCK_STREAM | O_CLOEXEC, 0, ends), "make a socket pair");
  return [...ends];
}

/** A `struct msghdr` of one byte that carries one descriptor. */
export class DescriptorMessage {
  readonly #held: unknown[] = [];
  readonly #control: Int32Array<ArrayBuffer>;
  readonly header: BigInt64Array<ArrayBuffer>;

  constructor(descriptor = -1) {
    this.#control = Int32Array.of(20, 0, SOL_SOCKET, SCM_RIGHTS, descriptor, 0);
    const data = longs(word(new Uint8Array(1), this.#held), 1);
    this.header = longs(0, 0, word(data, this.#held), 1, word(this.#control, this.#held), 24, 0);
  }

  receive(socket: number): number {
    const flags = MSG_DONTWAIT | MSG_CMSG_CLOEXEC;
    must(syscall(SYS.recvmsg, socket, this.header, flags), "receive a descriptor");
    return this.#control[4];
  }
}
