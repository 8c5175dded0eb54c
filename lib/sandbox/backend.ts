import type { CallBoundaries, Exit, Launch, Listener, SandboxStatus } from "./sandbox.ts";

/** One operating system's way to start and confine a process. */
export interface Backend {
  /** Confines a process, and checks that a forbidden read, write and connection all fail. */
  prove(): Promise<SandboxStatus>;
  start(launch: Launch, listener: Listener, confined: boolean): Promise<RunningTree>;
}

export interface Usage {
  processes: number;
  threads: number;
  bytes: number;
}

/** A process that a backend has started, and all of its descendants. */
export interface RunningTree {
  pid: number;
  /** The reaper finds the tree by this: a negated group id, or on Linux the prefix of its tag. */
  reaperKey: string;
  /** The shortest interval at which to sample `usage`, which costs more on some systems. */
  sampleMs: number;
  /** A backend that supervises the tree's files has these. */
  calls?: CallBoundaries;
  send(data: Uint8Array): void;
  /** The figures are exact only as far as is needed to tell whether the tree is over `limits`. */
  usage(limits: Usage): Promise<Usage>;
  /** Ends every process except the first one and `keep`. */
  sweep(keep: number): Promise<void>;
  kill(): void;
  /** Resolves once every process has ended and all of their output has been delivered. */
  finished: Promise<Exit>;
}

/** Kills a process, or with a negative id a process group, which may have ended already. */
export function tryKill(id: number): void {
  if (Math.abs(id) <= 1) throw new RangeError(`${id} is not the id of a tool's process.`);
  try {
    Deno.kill(id, "SIGKILL");
  } catch { /* It has ended by itself. */ }
}
