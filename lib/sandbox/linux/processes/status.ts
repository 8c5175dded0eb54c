import { readProc } from "../kernel/descriptors.ts";

const RESIDENT = ["RssAnon", "RssShmem", "VmSwap"];
const PROPORTIONAL = ["Pss_Anon", "Pss_Shmem", "SwapPss"];

export interface ProcessStatus {
  parent: number;
  threads: number;
  /** Memory that is not backed by a file, with every shared page counted in full. */
  bytes: number;
  ended: boolean;
  /** The folder under /proc that shows the process's memory. */
  task: string;
}

/** Reads /proc/PID/status. The result is undefined if the process has gone. */
export function readStatus(pid: number): ProcessStatus | undefined {
  const status = readProc(`${pid}/status`);
  if (!status) return undefined;
  const threads = Number(statusField(status, "Threads"));
  const isZombie = statusField(status, "State") === "Z";
  // A process whose first thread has ended looks like a zombie, and shows no memory of its own.
  const task = isZombie && threads > 1 ? lastThreadOf(pid) : String(pid);
  return {
    parent: Number(statusField(status, "PPid")),
    threads,
    bytes: sumBytes(isZombie ? readProc(`${task}/status`) : status, RESIDENT),
    ended: isZombie && threads <= 1,
    task,
  };
}

export function isRunning(pid: number): boolean {
  const stat = statFields(pid);
  return stat.length > 0 && (!"ZX".includes(stat[0]) || Number(stat[17]) > 1);
}

/** The fields of /proc/PID/stat that follow the program's name, starting with the state. */
export function statFields(pid: number): string[] {
  const text = readProc(`${pid}/stat`);
  return text ? text.slice(text.lastIndexOf(")") + 2).split(" ") : [];
}

/** Memory with each shared page divided among its users. It is slow to read, but fair to forks. */
export function proportionalBytes(task: string): number {
  const rollup = readProc(`${task}/smaps_rollup`);
  return rollup ? sumBytes(rollup, PROPORTIONAL) : sumBytes(readProc(`${task}/status`), RESIDENT);
}

/** The first word of a `Name: value` line, other than the first line, of a file under /proc. */
export function statusField(text: string, name: string): string {
  const at = text.indexOf(`\n${name}:`);
  return at < 0 ? "" : /\S+/.exec(text.slice(at + name.length + 2))?.[0] ?? "";
}

function sumBytes(text: string, names: string[]): number {
  return names.reduce((sum, name) => sum + Number(statusField(text, name)) * 1024, 0);
}

function lastThreadOf(pid: number): string {
  try {
    return `${pid}/task/${[...Deno.readDirSync(`/proc/${pid}/task`)].at(-1)!.name}`;
  } catch {
    return String(pid);
  }
}
