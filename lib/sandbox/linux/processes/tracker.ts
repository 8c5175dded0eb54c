import { delay } from "../../../concurrency/delay.ts";
import { tryKill, type Usage } from "../../backend.ts";
import { readProc } from "../kernel/descriptors.ts";
import { longs, syscall } from "../kernel/libc.ts";
import { RLIMIT_LOCKS, SYS } from "../kernel/numbers.ts";
import type { Step } from "../launch/steps.ts";
import { isRunning, proportionalBytes, readStatus, statFields } from "./status.ts";

/*
 * Without cgroups or namespaces, the kernel offers no list of a tool's processes, and a process can
 * leave its group and lose its parent. So each tree carries a tag: a unique number stored as its
 * limit on file locks. The kernel no longer uses that limit, every child inherits it, and the
 * seccomp filter refuses to change it. A process belongs to the tree if `prlimit` shows the tag.
 */

/** Every tag of this server starts with these digits, which is how the reaper finds its trees. */
export const TAG_PREFIX = String(1e9 + crypto.getRandomValues(new Uint32Array(1))[0] % 8e9);
const TAGS = 1e8;
/** Process ids cannot wrap around in less time than this. */
const RECENT_MS = 250;
/** With more new process ids than this, listing /proc is quicker than trying each. */
const MAX_PROBES = 256;
const KILL_TIMEOUT_MS = 5_000;
const SIGSTOP = 19;
const WNOHANG = 1;
const PR_SET_CHILD_SUBREAPER = 36;

/** The tree's processes at one moment. */
interface Scan {
  members: number[];
  /** The last process id that the system had given out. */
  newest: number;
  at: number;
}

const limit = longs(0, 0);
let tags = 0;

/** Finds, measures and kills the processes of one tree. */
export class ProcessTracker {
  readonly #tag = BigInt(TAG_PREFIX) * BigInt(TAGS) + BigInt(tags++ % TAGS);
  #first = 0;
  #lastSweep?: Scan;
  #lastSample?: Scan;
  #samples = 0;
  #lastCount = 0;

  /** The process that runs this step takes the tag. */
  get tagStep(): Step {
    return ["setrlimit", RLIMIT_LOCKS, longs(this.#tag, -1)];
  }

  /** The process that the server started. */
  get first(): number {
    return this.#first;
  }

  begin(first: number): void {
    this.#first = first;
    this.#lastSweep = this.#lastSample = { members: [first], newest: first, at: performance.now() };
  }

  /** Tells whether a process or thread belongs to the tree. */
  has(pid: number): boolean {
    return pid > 1 && syscall(SYS.prlimit64, pid, RLIMIT_LOCKS, 0, limit) === 0 &&
      limit[0] === this.#tag;
  }

  /**
   * Yields every process, and then any that were made while the caller looked at those. A file
   * that a process hands to its child meanwhile is thus seen in one or the other.
   */
  *list(): Generator<number> {
    const seen = new Set<number>();
    for (let round = 0, count = -1; round < 10 && count < seen.size; round++) {
      count = seen.size;
      for (const pid of this.#scan().members) if (!seen.has(pid) && seen.add(pid)) yield pid;
    }
  }

  hasGroup(group: number): boolean {
    return this.#scan().members.some((pid) => Number(statFields(pid)[2]) === group);
  }

  usage(limits: Usage): Usage {
    // An incremental scan misses a process that was half made at the last one, so some are full.
    const previous = ++this.#samples % 16 ? this.#lastSample : undefined;
    const { members } = this.#lastSample = this.#scan(previous);
    const usage = { processes: 0, threads: 0, bytes: 0 };
    const living: string[] = [];
    let largest = 0;
    for (const pid of members) {
      const status = readStatus(pid);
      // An orphan that has ended is only waiting to be collected.
      if (status?.ended) this.#collectIfAdopted(pid);
      if (!status || status.ended && !this.has(status.parent)) continue;
      usage.processes++;
      usage.threads += status.threads;
      if (usage.processes > limits.processes) return usage;
      usage.bytes += status.bytes;
      largest = Math.max(largest, status.bytes);
      living.push(status.task);
    }
    const growing = usage.processes > this.#lastCount;
    this.#lastCount = usage.processes;
    if (usage.bytes <= limits.bytes) return usage;
    // The sum above counts a page once for each fork that shares it. The fair figure is read under
    // a lock that `fork` holds, so during a burst of forks it would take too long.
    const bytes = growing ? largest : living.reduce((sum, at) => sum + proportionalBytes(at), 0);
    return { ...usage, bytes };
  }

  /** Sends SIGKILL to every process that the last sample found, and to those made since. */
  killNow(): void {
    const killed = new Set<number>();
    for (let round = 0; round < 100; round++) {
      const { members } = this.#lastSample = this.#scan(this.#lastSample);
      const living = members.filter((pid) => !killed.has(pid));
      if (living.length === 0) return;
      for (const pid of living.reverse()) {
        tryKill(pid);
        killed.add(pid);
      }
    }
  }

  /** Ends what a call left running. It costs little when the call started no process. */
  async sweep(keep: number): Promise<void> {
    const spared = [this.#first, keep];
    const scan = this.#scanUntilStable(this.#lastSweep);
    this.#lastSweep = { ...scan, members: [keep] };
    if (scan.members.some((pid) => !spared.includes(pid))) await this.killAllExcept(spared);
  }

  async killAllExcept(spared: number[]): Promise<void> {
    const deadline = performance.now() + KILL_TIMEOUT_MS;
    // A process may fork just before it dies, so this ends only when a scan finds nothing new.
    const done = new Set(spared);
    for (let ms = 0;; ms = Math.min(ms + 1, 20)) {
      const strays = this.#scanUntilStable().members.filter((pid) => !done.has(pid)).reverse();
      if (strays.length === 0) return done.forEach((pid) => this.#collectIfAdopted(pid));
      // All are stopped first, or a shell would report its child's death in the next call's logs.
      for (const pid of strays) syscall(SYS.kill, pid, SIGSTOP);
      strays.forEach(tryKill);
      if (performance.now() > deadline) throw new Error(`Process ${strays[0]} would not end.`);
      await delay(ms);
      for (const pid of strays) if (!isRunning(pid)) done.add(pid);
    }
  }

  /** The server adopts orphans (see `adoptOrphans`), so it must collect those that have ended. */
  #collectIfAdopted(pid: number): void {
    if (pid !== this.#first && this.has(pid)) syscall(SYS.wait4, pid, 0, WNOHANG, 0);
  }

  /**
   * A process that keeps forking and exiting can stay ahead of one scan, but it uses up process ids
   * to do so. A scan during which no id was given out is therefore complete.
   */
  #scanUntilStable(previous?: Scan): Scan {
    let scan = this.#scan(previous);
    for (let tries = 0; tries < 100 && newestPid() !== scan.newest; tries++) {
      scan = this.#scan(scan);
    }
    return scan;
  }

  /** After a recent scan, only its members and the ids given out since then need a test. */
  #scan(previous?: Scan): Scan {
    const at = performance.now();
    const newest = newestPid();
    const added = previous && at - previous.at < RECENT_MS ? newest - previous.newest : -1;
    const candidates = previous && added >= 0 && added <= MAX_PROBES
      ? [...previous.members, ...Array.from({ length: added }, (_, n) => previous.newest + 1 + n)]
      : [...Deno.readDirSync("/proc")].map(({ name }) => Number(name));
    // `tgkill` with signal 0 succeeds for a process, and fails for a thread's id.
    const members = [...new Set(candidates)].filter((pid) =>
      this.has(pid) && syscall(SYS.tgkill, pid, pid, 0) === 0
    );
    return { members, newest, at };
  }
}

/**
 * Makes the server the parent of each descendant whose own parent ends. Where Yama is on, as on
 * Ubuntu, the supervisor can read the memory only of the server's descendants.
 */
export function adoptOrphans(): void {
  syscall(SYS.prctl, PR_SET_CHILD_SUBREAPER, 1);
}

function newestPid(): number {
  return Number(readProc("loadavg").split(" ")[4]);
}
