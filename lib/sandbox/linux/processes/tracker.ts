import { delay } from "../../../concurrency/delay.ts";
import { killIfThere, type Usage } from "../../backend.ts";
import { readProc } from "../kernel/descriptors.ts";
import { longs, syscall } from "../kernel/libc.ts";
import { RLIMIT_LOCKS, SYS } from "../kernel/numbers.ts";
import type { Step } from "../launch/steps.ts";

/*
 * A tree's processes are known by a mark: their limit on file locks, which the kernel ignores, every
 * child inherits, and the filter lets none change. So a new session or parent hides nothing.
 */

/** Every mark of this server starts with these digits. */
export const MARK_PREFIX = String(1e9 + crypto.getRandomValues(new Uint32Array(1))[0] % 8e9);
const MARKS = 1e8;
/** Process ids cannot have gone full circle in less time. */
const FRESH_MS = 250;
const MOST_PROBES = 256;
const PATIENCE_MS = 5_000;
const KIB = 1024;
const SIGSTOP = 19;

interface Look {
  members: number[];
  /** The last process id that the system had given out. */
  newest: number;
  at: number;
}

const limit = longs(0, 0);
let marks = 0;

export class Census {
  readonly #mark = BigInt(MARK_PREFIX) * BigInt(MARKS) + BigInt(marks++ % MARKS);
  #first = 0;
  #swept?: Look;
  #watched?: Look;
  #looks = 0;
  #counted = 0;

  /** Marks the process that takes this step. */
  get step(): Step {
    return ["setrlimit", RLIMIT_LOCKS, longs(this.#mark, -1)];
  }

  begin(first: number): void {
    this.#first = first;
    this.#swept = this.#watched = { members: [first], newest: first, at: performance.now() };
  }

  has(pid: number): boolean {
    return pid > 1 && syscall(SYS.prlimit64, pid, RLIMIT_LOCKS, 0, limit) === 0 &&
      limit[0] === this.#mark;
  }

  hasGroup(group: number): boolean {
    return this.#look().members.some((pid) => Number(statOf(pid)[2]) === group);
  }

  usage(most: Usage): Usage {
    // A process that was half made at one look is missed by the next, so some looks are full.
    const { members } = this.#watched = this.#look(++this.#looks % 16 ? this.#watched : undefined);
    const usage = { processes: 0, threads: 0, bytes: 0 };
    const living: string[] = [];
    let largest = 0;
    for (const pid of members) {
      let status = readProc(`${pid}/status`);
      const threads = field(status, "Threads");
      const isZombie = /^State:\tZ/m.test(status);
      // An orphan that has ended is for the system to collect.
      if (!status || isZombie && threads <= 1 && !this.has(field(status, "PPid"))) continue;
      const task = isZombie && threads > 1 ? livingThread(pid) : String(pid);
      if (isZombie) status = readProc(`${task}/status`);
      usage.processes++;
      usage.threads += threads;
      if (usage.processes > most.processes) return usage;
      const bytes = bytesIn(status, ["RssAnon", "RssShmem", "VmSwap"]);
      usage.bytes += bytes;
      largest = Math.max(largest, bytes);
      living.push(task);
    }
    const growing = usage.processes > this.#counted;
    this.#counted = usage.processes;
    if (usage.bytes <= most.bytes) return usage;
    // Shares are read under a lock that a fork holds, so a burst of forks would outrun this look.
    const bytes = growing ? largest : living.reduce((sum, task) => sum + shareOf(task), 0);
    return { ...usage, bytes };
  }

  /** Sends SIGKILL to every process that the last look found, and to those made since. */
  killWatched(): void {
    const killed = new Set<number>();
    for (let round = 0; round < 100; round++) {
      const { members } = this.#watched = this.#look(this.#watched);
      const living = members.filter((pid) => !killed.has(pid));
      if (living.length === 0) return;
      for (const pid of living.reverse()) {
        killIfThere(pid);
        killed.add(pid);
      }
    }
  }

  async sweep(keep: number): Promise<void> {
    const spared = [this.#first, keep];
    const look = this.#settledLook(this.#swept);
    this.#swept = { ...look, members: [keep] };
    if (look.members.some((pid) => !spared.includes(pid))) await this.endAllBut(spared);
  }

  async endAllBut(spared: number[]): Promise<void> {
    const deadline = performance.now() + PATIENCE_MS;
    // One that has just ended may have forked first, so only a look that finds none new is final.
    const settled = new Set(spared);
    for (let ms = 0;; ms = Math.min(ms + 1, 20)) {
      const strays = this.#settledLook().members.filter((pid) => !settled.has(pid)).reverse();
      if (strays.length === 0) return;
      // A shell that outlived its child by a moment would report that, into the next call's logs.
      for (const pid of strays) syscall(SYS.kill, pid, SIGSTOP);
      strays.forEach(killIfThere);
      if (performance.now() > deadline) throw new Error(`Process ${strays[0]} would not end.`);
      await delay(ms);
      for (const pid of strays) if (!isRunning(pid)) settled.add(pid);
    }
  }

  /** A process that forks and exits at once can stay ahead of one look, but needs new ids to. */
  #settledLook(last?: Look): Look {
    let look = this.#look(last);
    for (let tries = 0; tries < 100 && newestPid() !== look.newest; tries++) {
      look = this.#look(look);
    }
    return look;
  }

  /** After a recent look, only the ids given out since then need a test. */
  #look(last?: Look): Look {
    const at = performance.now();
    const newest = newestPid();
    const fresh = last && at - last.at < FRESH_MS ? newest - last.newest : -1;
    const candidates = last && fresh >= 0 && fresh <= MOST_PROBES
      ? new Set([...last.members, ...Array.from({ length: fresh }, (_, n) => last.newest + 1 + n)])
      : [...Deno.readDirSync("/proc")].map(({ name }) => Number(name));
    // The second test tells a process from a thread.
    const members = [...candidates].filter((pid) =>
      this.has(pid) && syscall(SYS.tgkill, pid, pid, 0) === 0
    );
    return { members, newest, at };
  }
}

function newestPid(): number {
  return Number(readProc("loadavg").split(" ")[4]);
}

/** The fields of /proc/PID/stat from the state on. */
function statOf(pid: number): string[] {
  const text = readProc(`${pid}/stat`);
  return text ? text.slice(text.lastIndexOf(")") + 2).split(" ") : [];
}

/** A process whose first thread has ended looks dead while its others run. */
function isRunning(pid: number): boolean {
  const stat = statOf(pid);
  return stat.length > 0 && (!"ZX".includes(stat[0]) || Number(stat[17]) > 1);
}

function livingThread(pid: number): string {
  try {
    return `${pid}/task/${[...Deno.readDirSync(`/proc/${pid}/task`)].at(-1)!.name}`;
  } catch {
    return String(pid);
  }
}

/** Memory with each shared page split among its users: slow to read, but fair to forks. */
function shareOf(task: string): number {
  const rollup = readProc(`${task}/smaps_rollup`);
  return rollup
    ? bytesIn(rollup, ["Pss_Anon", "Pss_Shmem", "SwapPss"])
    : bytesIn(readProc(`${task}/status`), ["RssAnon", "RssShmem", "VmSwap"]);
}

function bytesIn(text: string, names: string[]): number {
  return names.reduce((sum, name) => sum + field(text, name) * KIB, 0);
}

function field(text: string, name: string): number {
  const at = text.indexOf(`\n${name}:`);
  return at < 0 ? 0 : parseInt(text.slice(at + name.length + 2));
}
