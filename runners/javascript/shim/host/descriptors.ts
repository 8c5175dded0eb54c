/** Raw reads and writes. A read gives 0 or less at the end of input. */
export interface Descriptors {
  readSync(fd: number, into: Uint8Array<ArrayBuffer>): number;
  read(fd: number, into: Uint8Array<ArrayBuffer>): Promise<number>;
  writeSync(fd: number, data: Uint8Array<ArrayBuffer>): number;
}

export const LIBC = Deno.build.os === "darwin" ? "/usr/lib/libSystem.B.dylib" : "libc.so.6";

const TRANSFER = { parameters: ["i32", "buffer", "usize"], result: "i32" } as const;
const LATER = { ...TRANSFER, nonblocking: true } as const;

type Transfer = Deno.PointerObject<typeof TRANSFER>;

/**
 * Deno has no API for an inherited descriptor, and `node:fs` takes 50 ms to load, so this calls libc.
 * It does so by address, which is quicker to set up: `dlopen` compiles code for each function.
 */
export function libcDescriptors(): Descriptors {
  const { symbols } = Deno.dlopen(LIBC, { read: { type: "pointer" }, write: { type: "pointer" } });
  const read = new Deno.UnsafeFnPointer(symbols.read as Transfer, TRANSFER);
  const write = new Deno.UnsafeFnPointer(symbols.write as Transfer, TRANSFER);
  const readLater = new Deno.UnsafeFnPointer(
    symbols.read as Deno.PointerObject<typeof LATER>,
    LATER,
  );
  return {
    readSync: (fd, into) => read.call(fd, into, BigInt(into.length)),
    read: (fd, into) => readLater.call(fd, into, BigInt(into.length)),
    writeSync: (fd, data) => write.call(fd, data, BigInt(data.length)),
  };
}
