import { encodePath } from "./path_bytes.ts";

const INT = "i32";
const WORD = "isize";

const { symbols } = Deno.dlopen("libc.so.6", {
  __errno_location: { parameters: [], result: "pointer" },
  strerror: { parameters: [INT], result: "pointer" },
  dlsym: { parameters: ["pointer", "buffer"], result: "pointer" },
  // The result is declared as 32 bits. A wider one would be allocated on the heap, and a garbage
  // collection at that moment could overwrite errno before it is read.
  syscall: { parameters: [WORD, WORD, WORD, WORD, WORD, WORD, WORD], result: INT },
  getcontext: { parameters: [WORD], result: INT },
  makecontext: {
    parameters: [WORD, "pointer", INT, WORD, WORD, WORD, WORD, WORD, WORD],
    result: "void",
  },
  clone: { parameters: ["pointer", WORD, INT, WORD], result: INT },
  epoll_wait: { parameters: [INT, "buffer", INT, INT], result: INT, nonblocking: true },
});

export const libc = symbols;
export const ERRNO_POINTER = libc.__errno_location()!;
const errno = new Int32Array(Deno.UnsafePointerView.getArrayBuffer(ERRNO_POINTER, 4));

/** A string is passed as a C string, and an array by its address. */
export type Argument = number | bigint | string | ArrayBufferView<ArrayBuffer>;

export function cString(text: string): Uint8Array<ArrayBuffer> {
  return encodePath(`${text}\0`);
}

/** Turns arguments into machine words. `held` keeps their memory from being collected. */
export function word(argument: Argument | undefined, held: unknown[]): bigint {
  if (typeof argument === "string") return word(cString(argument), held);
  if (typeof argument !== "object") return BigInt(argument ?? 0);
  held.push(argument);
  return addressOf(argument);
}

export function addressOf(view: ArrayBufferView<ArrayBuffer>): bigint {
  return Deno.UnsafePointer.value(Deno.UnsafePointer.of(view));
}

const heldForCall: unknown[] = [];

/** Makes a system call, which must not block. A failure is the negated error number. */
export function syscall(number: number, ...args: Argument[]): number {
  const at = (index: number): bigint => word(args[index], heldForCall);
  const result = libc.syscall(BigInt(number), at(0), at(1), at(2), at(3), at(4), at(5));
  const failure = errno[0];
  heldForCall.length = 0;
  return result === -1 ? -failure : result;
}

/** A system call failed with this error number. */
export class Errno extends Error {
  constructor(readonly number: number) {
    super(describeError(number));
  }
}

/** Returns the result of a system call, or throws its failure as an `Errno`. */
export function check(result: number): number {
  if (result < 0) throw new Errno(-result);
  return result;
}

export function describeError(number: number): string {
  return Deno.UnsafePointerView.getCString(libc.strerror(number)!);
}

/** Returns the result of a system call that has no reason to fail, and throws if it did. */
export function must(result: number, what: string): number {
  if (result < 0) throw new Error(`Could not ${what}: ${describeError(-result)}`);
  return result;
}

export function longs(...values: (number | bigint)[]): BigInt64Array<ArrayBuffer> {
  return BigInt64Array.from(values, BigInt);
}
