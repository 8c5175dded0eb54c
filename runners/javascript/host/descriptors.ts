import { windowsPipes } from "./windows_pipes.ts";

/** Raw reads and writes. A read gives 0 or less at the end of input. */
export interface Descriptors {
  readSync(fd: number, into: Uint8Array<ArrayBuffer>): number;
  read(fd: number, into: Uint8Array<ArrayBuffer>): Promise<number>;
  writeSync(fd: number, data: Uint8Array<ArrayBuffer>): number;
}

const TRANSFER = { parameters: ["i32", "buffer", "usize"], result: "i32" } as const;

function throughLibc(name: string): Descriptors {
  const { symbols } = Deno.dlopen(name, {
    read: TRANSFER,
    readLater: { ...TRANSFER, name: "read", nonblocking: true },
    write: TRANSFER,
  });
  return {
    readSync: (fd, into) => symbols.read(fd, into, BigInt(into.length)),
    read: (fd, into) => symbols.readLater(fd, into, BigInt(into.length)),
    writeSync: (fd, data) => symbols.write(fd, data, BigInt(data.length)),
  };
}

/** Deno has no API for an inherited descriptor, and `node:fs` takes 50 ms to load. */
export function openDescriptors(): Descriptors {
  if (Deno.build.os === "windows") return windowsPipes();
  return throughLibc(Deno.build.os === "darwin" ? "/usr/lib/libSystem.B.dylib" : "libc.so.6");
}
