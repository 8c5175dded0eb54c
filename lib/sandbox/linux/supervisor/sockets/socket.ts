import { readProc, readProcLink } from "../../kernel/descriptors.ts";
import { Descriptor } from "../../kernel/files.ts";
import { check, Errno, must, syscall } from "../../kernel/libc.ts";
import { ERROR, F_SETFL, O_CLOEXEC, O_NONBLOCK, SOCK_STREAM, SYS } from "../../kernel/numbers.ts";
import type { Notification } from "../notification.ts";

/**
 * The socket that a tool passes to `connect` or `bind`. The server never acts on it. It prepares a
 * socket of its own with the address that it checked, and puts that in the place of the tool's, so
 * the tool can change neither the address nor the socket after the check.
 */
export class ToolSocket {
  /** This tells the socket from every other, such as `socket:[1234]`. */
  readonly identity: string;
  readonly #call: Notification;
  readonly #flags: number;

  constructor(call: Notification) {
    this.#call = call;
    this.identity = readProcLink(`${call.thread}/fd/${call.int(0)}`);
    if (!this.identity.startsWith("socket:")) throw new Errno(ERROR.ENOTSOCK);
    const info = readProc(`${call.thread}/fdinfo/${call.int(0)}`);
    this.#flags = parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? "0", 8);
  }

  get blocks(): boolean {
    return !(this.#flags & O_NONBLOCK);
  }

  replaceWith(socket: number): void {
    syscall(SYS.fcntl, socket, F_SETFL, this.#flags & O_NONBLOCK);
    this.#call.replaceDescriptor(socket, this.#call.int(0), Boolean(this.#flags & O_CLOEXEC));
  }
}

/** A copy of the `struct sockaddr` that a call of `connect` or `bind` points to. */
export function copyAddress(call: Notification): Uint8Array<ArrayBuffer> {
  const length = call.int(2);
  if (length < 2 || length > 128) throw new Errno(ERROR.EINVAL);
  return call.bytes(1, length);
}

export function familyOf(address: Uint8Array): number {
  return address[0] | address[1] << 8;
}

export function makeSocket(family: number): Descriptor {
  return new Descriptor(syscall(SYS.socket, family, SOCK_STREAM | O_NONBLOCK | O_CLOEXEC, 0));
}

export function setOption(socket: number, [level, name]: number[], value: number): void {
  check(syscall(SYS.setsockopt, socket, level, name, Int32Array.of(value), 4));
}

/** Returns 0 if the socket has no such option. */
export function getOption(socket: number, [level, name]: number[]): number {
  const value = new Int32Array(1);
  syscall(SYS.getsockopt, socket, level, name, value, Int32Array.of(4));
  return value[0];
}

export function localPort(socket: number): number {
  const address = new Uint8Array(28);
  must(syscall(SYS.getsockname, socket, address, Int32Array.of(28)), "read a socket's port");
  return address[2] << 8 | address[3];
}
