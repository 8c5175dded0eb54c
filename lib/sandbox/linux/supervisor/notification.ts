import { close, open } from "../kernel/descriptors.ts";
import { longs, syscall } from "../kernel/libc.ts";
import { ERROR, O_CLOEXEC, SYS } from "../kernel/numbers.ts";

const RECEIVE = 0xc0502100;
const SEND = 0xc0182101;
const STILL_WAITING = 0x40082102;
const ADD_DESCRIPTOR = 0x40182103;
const CONTINUE = 1n << 32n;
const AT_THIS_NUMBER = 1;
const PATH_MAX = 4096;

/** Ends the handling of a request with this error number. */
export class Errno extends Error {
  constructor(readonly number: number) {
    super(`Error number ${number}`);
  }
}

/** A system call that a tool's thread is waiting in, until the server answers. */
export class Request {
  readonly #listener: { descriptor: number };
  readonly #id: bigint;
  readonly thread: number;
  readonly call: number;
  readonly args: BigInt64Array;

  private constructor(listener: { descriptor: number }, notice: BigInt64Array) {
    const halves = new Int32Array(notice.buffer);
    this.#listener = listener;
    this.#id = notice[0];
    this.thread = halves[2];
    this.call = halves[4];
    this.args = notice.subarray(4);
  }

  /** `listener.descriptor` becomes -1 when it closes, so that a late answer goes nowhere. */
  static receive(listener: { descriptor: number }): Request | undefined {
    const notice = new BigInt64Array(10);
    if (syscall(SYS.ioctl, listener.descriptor, RECEIVE, notice) < 0) return undefined;
    return new Request(listener, notice);
  }

  /** An argument of type `int`. */
  int(index: number): number {
    return Number(BigInt.asIntN(32, this.args[index]));
  }

  /** A copy of what an argument points to, which the tool can no longer change. */
  bytes(index: number, length: number): Uint8Array<ArrayBuffer> {
    const copy = this.#read(index, length);
    if (copy.length < length) throw new Errno(ERROR.EFAULT);
    return copy;
  }

  /** A C string, with its NUL. */
  string(index: number): Uint8Array<ArrayBuffer> {
    const copy = this.#read(index, PATH_MAX);
    if (!copy.includes(0)) throw new Errno(ERROR.EFAULT);
    return copy.subarray(0, copy.indexOf(0) + 1);
  }

  /** Throws unless the thread still waits, which shows that its id was not reused meanwhile. */
  confirm(): void {
    if (this.#ask(STILL_WAITING, longs(this.#id)) < 0) throw new Errno(ERROR.ESRCH);
  }

  /** Puts a descriptor of the server's in the place of one of the tool's. */
  install(source: number, target: number, closeOnExec: boolean): void {
    const order = longs(this.#id, 0, 0);
    new Int32Array(order.buffer).set(
      [AT_THIS_NUMBER, source, target, closeOnExec ? O_CLOEXEC : 0],
      2,
    );
    const result = this.#ask(ADD_DESCRIPTOR, order);
    if (result < 0) throw new Errno(-result);
  }

  /** Answers with success, or a negated error number. */
  answer(result: number): void {
    this.#ask(SEND, longs(this.#id, 0, Math.min(result, 0) >>> 0));
  }

  /** Lets the kernel make the call. That is safe only if no pointer led to the decision. */
  allow(): void {
    this.#ask(SEND, longs(this.#id, 0, CONTINUE));
  }

  #ask(order: number, data: BigInt64Array<ArrayBuffer>): number {
    return syscall(SYS.ioctl, this.#listener.descriptor, order, data);
  }

  #read(index: number, length: number): Uint8Array<ArrayBuffer> {
    const memory = open(`/proc/${this.thread}/mem`);
    if (memory < 0) throw new Errno(ERROR.EPERM);
    const copy = new Uint8Array(length);
    const read = syscall(SYS.pread64, memory, copy, length, this.args[index]);
    close(memory);
    return copy.subarray(0, Math.max(0, read));
  }
}
