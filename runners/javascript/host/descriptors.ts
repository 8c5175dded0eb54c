/** Raw reads and writes. A read gives 0 at the end of input. */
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

function throughNode(): Descriptors {
  const fs = process.getBuiltinModule("node:fs");
  return {
    readSync: (fd, into) => fs.readSync(fd, into),
    read: (fd, into) =>
      new Promise((resolve) => fs.read(fd, into, (error, count) => resolve(error ? 0 : count))),
    writeSync: (fd, data) => fs.writeSync(fd, data),
  };
}

/** Deno has no API for an inherited descriptor, and `node:fs` takes 50 ms to load. */
export function openDescriptors(): Descriptors {
  if (Deno.build.os === "windows") return throughNode();
  return throughLibc(Deno.build.os === "darwin" ? "/usr/lib/libSystem.B.dylib" : "libc.so.6");
}
