import { close } from "./descriptors.ts";
import { libc, longs, must, syscall } from "./libc.ts";
import { O_CLOEXEC, O_NONBLOCK, SYS } from "./numbers.ts";

/*
 * Deno cannot wait on a raw descriptor, so one epoll set serves every tree. Its wait holds a thread
 * and keeps the event loop alive only while something is watched.
 */

export const READABLE = 0x1;
export const WRITABLE = 0x4;
export const BROKEN = 0x8 | 0x10;

const [ADD, DELETE, MODIFY] = [1, 2, 3];
/** `struct epoll_event` in 32-bit words. Only x86-64 packs it. */
const [EVENT_WORDS, DATA_AT] = Deno.build.arch === "x86_64" ? [3, 1] : [4, 2];
const BATCH = 64;
const BRIEF_NS = 200_000n;
const [polled, timeout] = [new Int32Array(2), longs(0, 0)];

const epoll = must(syscall(SYS.epoll_create1, O_CLOEXEC), "make an epoll set");
/** Writing to this ends the wait, so that the process can exit once nothing is watched. */
const wakeUp = must(syscall(SYS.eventfd2, 0, O_CLOEXEC | O_NONBLOCK), "make an event counter");
/**
 * Handlers are kept by serial number, because a descriptor's number may be reused while an event
 * for its old file is still on the way.
 */
const handlers = new Map<number, (events: number) => void>();
let serials = 0;
let running = false;
control(ADD, wakeUp, { events: READABLE, serial: 0 });

export interface Watch {
  change(events: number): void;
  /** Stops watching, and closes the descriptor. */
  close(): void;
}

export function watch(descriptor: number, events: number, handle: (events: number) => void): Watch {
  const serial = ++serials;
  control(ADD, descriptor, { events, serial });
  handlers.set(serial, handle);
  if (!running) run();
  return {
    change(events) {
      if (handlers.has(serial)) control(MODIFY, descriptor, { events, serial });
    },
    close() {
      if (!handlers.delete(serial)) return;
      control(DELETE, descriptor, { events: 0, serial });
      close(descriptor);
      if (handlers.size === 0) syscall(SYS.write, wakeUp, longs(1), 8);
    },
  };
}

/** Blocks for up to 0.2 ms, and tells whether the descriptor became readable. */
export function waitBriefly(descriptor: number): boolean {
  return (pollNow(descriptor, BRIEF_NS) & READABLE) !== 0;
}

/** The events that a descriptor has for a reader, once it has some or `nanoseconds` have passed. */
export function pollNow(descriptor: number, nanoseconds = 0n): number {
  polled[0] = descriptor;
  polled[1] = READABLE;
  // The kernel writes the time that is left back into this.
  timeout[1] = nanoseconds;
  return syscall(SYS.ppoll, polled, 1, timeout) > 0 ? polled[1] >> 16 : 0;
}

function control(action: number, descriptor: number, of: { events: number; serial: number }): void {
  const event = new Uint32Array(EVENT_WORDS);
  event[0] = of.events;
  event[DATA_AT] = of.serial;
  must(syscall(SYS.epoll_ctl, epoll, action, descriptor, event), "watch a descriptor");
}

async function run(): Promise<void> {
  running = true;
  const ready = new Uint32Array(BATCH * EVENT_WORDS);
  while (handlers.size > 0) {
    const count = await libc.epoll_wait(epoll, ready, BATCH, -1);
    for (let at = 0; at < count * EVENT_WORDS; at += EVENT_WORDS) {
      const serial = ready[at + DATA_AT];
      if (serial === 0) syscall(SYS.read, wakeUp, longs(0), 8);
      else handlers.get(serial)?.(ready[at]);
    }
  }
  running = false;
}
