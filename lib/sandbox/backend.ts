import type { Exit, Launch, Listener, SandboxStatus } from "./sandbox.ts";

/** One operating system's way to start and confine a process. */
export interface Backend {
  prove(): Promise<SandboxStatus>;
  start(launch: Launch, listener: Listener, confined: boolean): Promise<Started>;
}

export interface Usage {
  processes: number;
  threads: number;
  bytes: number;
}

/** A first process, and all that descend from it. */
export interface Started {
  pid: number;
  /** How the reaper finds the tree: a process group, or on Linux the start of every mark. */
  trace: string;
  /** The least time between two looks at `usage`, which costs more on some systems. */
  watchMs: number;
  send(data: Uint8Array): void;
  /** Exact only so far as it takes to tell whether the tree is past `most`. */
  usage(most: Usage): Promise<Usage>;
  sweep(keep: number): Promise<void>;
  kill(): void;
  /** The first process and then all others have ended, and their output has been heard. */
  finished: Promise<Exit>;
}

/** Ends a process, or with a negative id a group, that may have gone already. */
export function killIfThere(id: number): void {
  if (Math.abs(id) <= 1) throw new RangeError(`${id} is not the id of a tool's process.`);
  try {
    Deno.kill(id, "SIGKILL");
  } catch { /* It has ended by itself. */ }
}
