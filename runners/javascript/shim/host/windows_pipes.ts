import type { Descriptors } from "./descriptors.ts";

const STATUS_PENDING = 0x103;
/** The parameters are: file, event, two for a callback, status block, buffer, length, offset, key. */
const TRANSFER = {
  parameters: [
    "isize",
    "isize",
    "pointer",
    "pointer",
    "buffer",
    "buffer",
    "u32",
    "pointer",
    "pointer",
  ],
  result: "i32",
} as const;
const WAIT = { parameters: ["isize", "u8", "pointer"], result: "i32" } as const;

/**
 * On Windows `node:fs` knows no inherited descriptor past 2, but the system's C library does. The
 * channel is an overlapped pipe, so each direction waits on an event of its own.
 */
export function windowsPipes(): Descriptors {
  const { _get_osfhandle: handleOf } = Deno.dlopen("ucrtbase.dll", {
    _get_osfhandle: { parameters: ["i32"], result: "isize" },
  }).symbols;
  const { CreateEventW } = Deno.dlopen("kernel32.dll", {
    CreateEventW: { parameters: ["pointer", "i32", "i32", "pointer"], result: "isize" },
  }).symbols;
  const nt = Deno.dlopen("ntdll.dll", {
    NtReadFile: TRANSFER,
    NtWriteFile: TRANSFER,
    wait: { ...WAIT, name: "NtWaitForSingleObject" },
    waitLater: { ...WAIT, name: "NtWaitForSingleObject", nonblocking: true },
  }).symbols;

  function direction(transfer: typeof nt.NtReadFile) {
    const event = CreateEventW(null, 1, 0, null);
    // It holds the status, then the count in its third word. V8 never moves an explicit buffer.
    const block = new Int32Array(new ArrayBuffer(16));
    const begin = (fd: number, data: Uint8Array<ArrayBuffer>): number =>
      transfer(handleOf(fd), event, null, null, block, data, data.length, null, null);
    const count = (status: number): number => status < 0 || block[0] < 0 ? -1 : block[2];
    return {
      now(fd: number, data: Uint8Array<ArrayBuffer>): number {
        const status = begin(fd, data);
        return count(status === STATUS_PENDING ? nt.wait(event, 0, null) : status);
      },
      async later(fd: number, data: Uint8Array<ArrayBuffer>): Promise<number> {
        const status = begin(fd, data);
        return count(status === STATUS_PENDING ? await nt.waitLater(event, 0, null) : status);
      },
    };
  }

  const [reading, writing] = [direction(nt.NtReadFile), direction(nt.NtWriteFile)];
  return { readSync: reading.now, read: reading.later, writeSync: writing.now };
}
