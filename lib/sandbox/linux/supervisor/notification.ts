import { close, open, readProc } from "../kernel/descriptors.ts";
import { addressOf, check, Errno, longs, syscall } from "../kernel/libc.ts";
import { ERROR, O_CLOEXEC, O_WRONLY, SYS } from "../kernel/numbers.ts";
import { decodePath } from "../kernel/path_bytes.ts";
import { statusField } from "../processes/status.ts";

// These are the SECCOMP_IOCTL_NOTIF requests of seccomp_unotify(2), and their flags.
const [RECV, SEND, ID_VALID, ADDFD] = [0xc0502100, 0xc0182101, 0x40082102, 0x40182103];
const FLAG_CONTINUE = 1;
const [FLAG_SETFD, FLAG_SEND] = [1, 2];
const PATH_MAX = 4096;
const PAGE = 4096n;

// The supervisor handles tens of thousands of calls a second, so these buffers are shared.
const received = new BigInt64Array(new ArrayBuffer(80));
const receivedInts = new Int32Array(received.buffer);
const message = new BigInt64Array(new ArrayBuffer(24));
const messageInts = new Int32Array(message.buffer);
const pathBuffer = new Uint8Array(PATH_MAX);
const [local, remote] = [longs(0, 0), longs(0, 0)];

/** A listener's descriptor. It becomes -1 when it closes, so that a late answer goes nowhere. */
export interface ListenerSlot {
  descriptor: number;
}

/** A system call in which one of a tool's threads waits until the supervisor answers. */
export class Notification {
  readonly #listener: ListenerSlot;
  readonly #id = received[0];
  readonly thread: number = receivedInts[2];
  readonly number: number = receivedInts[4];
  readonly args: bigint[] = [4, 5, 6, 7, 8, 9].map((at) => received[at]);
  readonly #paths: string[] = [];

  private constructor(listener: ListenerSlot) {
    this.#listener = listener;
  }

  static receive(listener: ListenerSlot): Notification | undefined {
    received.fill(0n);
    if (syscall(SYS.ioctl, listener.descriptor, RECV, received) < 0) return undefined;
    return new Notification(listener);
  }

  /** A field of the thread's /proc status, such as `Tgid` or `Umask`. */
  status(name: string): string {
    return statusField(readProc(`${this.thread}/status`), name);
  }

  /** An argument of type `int`. */
  int(index: number): number {
    return Number(BigInt.asIntN(32, this.args[index]));
  }

  /** A copy of what an argument points to, which the tool can no longer change. */
  bytes(index: number, length: number): Uint8Array<ArrayBuffer> {
    const copy = new Uint8Array(length);
    this.#read(this.args[index], copy);
    return copy;
  }

  /** A copy of the path that an argument points to. It is read once, so it stays the same. */
  path(index: number): string {
    return this.#paths[index] ??= this.#readPath(index);
  }

  /** Makes the handlers see another path in the place of the tool's. */
  redirect(index: number, path: string): void {
    this.#paths[index] = path;
  }

  /**
   * Returns a descriptor for the same open file as one of the tool's, or a negated error number.
   * Docker's default profile refuses this.
   */
  copyDescriptor(descriptor: number): number {
    let process = syscall(SYS.pidfd_open, this.thread, 0);
    if (process < 0) process = syscall(SYS.pidfd_open, Number(this.status("Tgid")), 0);
    const copy = syscall(SYS.pidfd_getfd, process, descriptor, 0);
    close(process);
    return copy;
  }

  #readPath(index: number): string {
    // A read stops at the end of a page, because the next page may not be mapped.
    for (let length = 0; length < PATH_MAX;) {
      const address = this.args[index] + BigInt(length);
      const size = Math.min(Number(PAGE - address % PAGE), length ? PATH_MAX - length : 256);
      const part = pathBuffer.subarray(length, length + size);
      this.#read(address, part);
      const end = part.indexOf(0);
      if (end >= 0) return decodePath(pathBuffer.subarray(0, length + end));
      length += size;
    }
    throw new Errno(ERROR.ENAMETOOLONG);
  }

  /** Writes to where an argument points. */
  write(index: number, data: Uint8Array<ArrayBuffer>): void {
    // The open file stays bound to its process, so a reused id cannot redirect the write.
    const memory = check(open(`/proc/${this.thread}/mem`, O_WRONLY));
    try {
      this.confirm();
      const written = syscall(SYS.pwrite64, memory, data, data.length, this.args[index]);
      if (written !== data.length) throw new Errno(ERROR.EFAULT);
    } finally {
      close(memory);
    }
  }

  /** Throws unless the thread still waits, which shows that its id was not reused meanwhile. */
  confirm(): void {
    if (this.#send(ID_VALID, 0, 0) < 0) throw new Errno(ERROR.ESRCH);
  }

  /** Puts a descriptor of the server's in the place of one of the tool's. */
  replaceDescriptor(source: number, target: number, closeOnExec: boolean): void {
    check(this.#send(ADDFD, FLAG_SETFD, source, target, closeOnExec ? O_CLOEXEC : 0));
  }

  /** Gives the tool a copy of a descriptor, and answers the call with the copy's number. */
  answerWithDescriptor(source: number, closeOnExec: boolean): void {
    const flags = closeOnExec ? O_CLOEXEC : 0;
    const result = this.#send(ADDFD, FLAG_SEND, source, 0, flags);
    // Linux 5.13 cannot do both in one step.
    if (result === -ERROR.EINVAL) this.answer(this.#send(ADDFD, 0, source, 0, flags));
    else check(result);
  }

  /** Answers with the call's result, or a negated error number. */
  answer(result: number): void {
    this.#send(SEND, Math.max(result, 0), 0, Math.min(result, 0));
  }

  /** Lets the kernel make the call. That is safe only if no pointer led to the decision. */
  continue(): void {
    this.#send(SEND, 0, 0, 0, FLAG_CONTINUE);
  }

  /** Each request is the notification's id, followed by up to four 32-bit fields. */
  #send(request: number, a: number, b: number, c = 0, d = 0): number {
    message[0] = this.#id;
    messageInts[2] = a;
    messageInts[3] = b;
    messageInts[4] = c;
    messageInts[5] = d;
    return syscall(SYS.ioctl, this.#listener.descriptor, request, message);
  }

  #read(address: bigint, into: Uint8Array<ArrayBuffer>): void {
    local[0] = addressOf(into);
    remote[0] = address;
    local[1] = remote[1] = BigInt(into.length);
    const read = check(syscall(SYS.process_vm_readv, this.thread, local, 1, remote, 1, 0));
    if (read < into.length) throw new Errno(ERROR.EFAULT);
  }
}
