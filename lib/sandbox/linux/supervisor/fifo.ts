import { delay } from "../../../concurrency/delay.ts";
import { close, open, pipe } from "../kernel/descriptors.ts";
import type { Descriptor } from "../kernel/files.ts";
import { check, syscall } from "../kernel/libc.ts";
import { ERROR, O_NONBLOCK, O_WRONLY, SYS } from "../kernel/numbers.ts";
import { pollNow } from "../kernel/poller.ts";
import type { Notification } from "./notification.ts";

// Opening a FIFO waits for its other end. The server cannot wait in a system call, and the kernel
// has no event for that, so these try again until the other end is there or the caller has gone.

const F_GETPIPE_SZ = 1032;
const SPLICE_F_NONBLOCK = 2;

export function isPipe(file: number): boolean {
  return syscall(SYS.fcntl, file, F_GETPIPE_SZ) >= 0;
}

/** Takes over `fifo`, and returns a descriptor for writing to it once it has a reader. */
export async function openFifoToWrite(call: Notification, fifo: Descriptor): Promise<number> {
  using pinned = fifo;
  let file = 0;
  await pollUntil(call, () => (file = open(pinned.path, O_WRONLY | O_NONBLOCK)) !== -ERROR.ENXIO);
  return check(file);
}

export async function waitForWriter(call: Notification, file: number): Promise<void> {
  // `tee` copies without consuming. It gives 0 only if the FIFO is empty and has no writer.
  const probe = pipe();
  try {
    await pollUntil(
      call,
      () => pollNow(file) !== 0 || syscall(SYS.tee, file, probe[1], 1, SPLICE_F_NONBLOCK) !== 0,
    );
  } finally {
    probe.forEach(close);
  }
}

async function pollUntil(call: Notification, isDone: () => boolean): Promise<void> {
  for (let ms = 1; !isDone(); ms = Math.min(ms + 1, 20)) {
    await delay(ms);
    call.confirm();
  }
}
