const INT = "i32";
const WORD = "isize";

const { symbols } = Deno.dlopen("libc.so.6", {
  __errno_location: { parameters: [], result: "pointer" },
  strerror: { parameters: [INT], result: "pointer" },
  dlsym: { parameters: ["pointer", "buffer"], result: "pointer" },
  // A wider result would be allocated, and the garbage collector may then write over errno.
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

const encoder = new TextEncoder();

export function cString(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(`${text}\0`);
}

/** Turns arguments into machine words. `held` keeps their memory from being collected. */
export function word(argument: Argument | undefined, held: unknown[]): bigint {
  if (typeof argument === "string") return word(cString(argument), held);
  if (typeof argument !== "object") return BigInt(argument ?? 0);
  held.push(argument);
  return Deno.UnsafePointer.value(Deno.UnsafePointer.of(argument));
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

export function describeError(number: number): string {
  return Deno.UnsafePointerView.getCString(libc.strerror(number)!);
}

/** The result of a system call that has no reason to fail. */
export function must(result: number, what: string): number {
  if (result < 0) throw new Error(`Could not ${what}: ${describeError(-result)}`);
  return result;
}

export function longs(...values: (number | bigint)[]): BigInt64Array<ArrayBuffer> {
  return BigInt64Array.from(values, BigInt);
}
