import { type Argument, cString, ERRNO_POINTER, libc, word } from "../kernel/libc.ts";

/*
 * A process must confine itself between fork and exec, where no JavaScript can run. So the work is
 * laid out beforehand as a list of libc calls, each in a `ucontext_t` that links to the next, and a
 * vfork child runs down the list. This takes about a millisecond, needs no compiler, and leaves no
 * confined thread in the server. ../README.md explains it in full.
 */

/** A libc function and up to six arguments. */
export type Step = [name: string, ...args: Argument[]];

const CLONE_VM = 0x100;
const CLONE_VFORK = 0x4000;
const SIGCHLD = 17;
/** Each step's frame holds a `ucontext_t` of either architecture, and above it the step's stack. */
const CONTEXT_BYTES = 5 * 1024;
const FRAME_BYTES = 16 * 1024;
const ERRNO = Deno.UnsafePointer.value(ERRNO_POINTER);

export const CLEAR_ERRNO: Step = ["memset", ERRNO, 0, 4];

/** A step that copies `errno`. It is zero until a step fails, and no later success clears it. */
export function copyErrno(into: ArrayBufferView<ArrayBuffer>): Step {
  return ["memcpy", into, ERRNO, 4];
}

/** This keeps the steps' arguments from being garbage collected while the child uses them. */
let held: unknown[] = [];

/**
 * Runs the steps in a child process, and returns its id, or -1, once it has ended or started a
 * program. The list cannot branch: a step runs even if the one before it failed.
 */
export function runSteps(steps: Step[]): number {
  const all: Step[] = [CLEAR_ERRNO, ...steps, ["_exit", 127]];
  const frames = new BigUint64Array((all.length + 1) * FRAME_BYTES / 8);
  const base = word(frames, held);
  const frame = (index: number): bigint => base + BigInt(index * FRAME_BYTES);
  for (const [index, [name, ...args]] of all.entries()) {
    const context = frame(index);
    libc.getcontext(context);
    // This fills in `uc_link`, and then the address, flags and size of `uc_stack`.
    const stack = [context + BigInt(CONTEXT_BYTES), 0n, BigInt(FRAME_BYTES - CONTEXT_BYTES)];
    frames.set([frame(index + 1), ...stack], index * FRAME_BYTES / 8 + 1);
    const at = (position: number): bigint => word(args[position], held);
    libc.makecontext(context, find(name), 6, at(0), at(1), at(2), at(3), at(4), at(5));
  }
  const top = frame(all.length + 1) & ~15n;
  const pid = libc.clone(find("setcontext"), top, CLONE_VM | CLONE_VFORK | SIGCHLD, base);
  held = [];
  return pid;
}

function find(name: string): Deno.PointerObject {
  const found = libc.dlsym(null, cString(name));
  if (!found) throw new Error(`The C library has no ${name}.`);
  return found;
}
