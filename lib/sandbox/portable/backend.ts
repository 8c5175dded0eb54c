import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { Failure, messageOf } from "../../errors/failure.ts";
import { type Backend, type RunningTree, tryKill } from "../backend.ts";
import type { Exit, Launch, Listener } from "../sandbox.ts";
import { listTree, type ProcessRow } from "./process_table.ts";

const WINDOWS = Deno.build.os === "windows";
/** How long a process that left the tree may hold its output open. */
const LINGER_MS = 500;

/** Starts processes where nothing can confine them. `detail` says why. */
export function portableBackend(detail: string): Backend {
  return { prove: () => Promise.resolve({ enforced: false, detail }), start: startUnconfined };
}

export async function startUnconfined(launch: Launch, listener: Listener): Promise<RunningTree> {
  const child = await spawnChild(launch);
  const pid = child.pid!;
  const channel = child.stdio[3] as Duplex;
  channel.on("data", (chunk) => listener.channel(chunk)).on("error", () => {});
  child.stdout!.on("data", (chunk) => listener.stdout(chunk));
  child.stderr!.on("data", (chunk) => listener[launch.mergeOutput ? "stdout" : "stderr"](chunk));
  const members = (): Promise<ProcessRow[]> => WINDOWS ? Promise.resolve([]) : listTree(pid);
  const running = (): boolean => child.exitCode === null && child.signalCode === null;
  let killing: Promise<void> | undefined;

  async function sweep(spared: number[]): Promise<void> {
    for (let round = 0; round < 100; round++) {
      const strays = (await members()).filter((row) => !spared.includes(row.pid));
      if (strays.length === 0) return;
      for (const stray of strays) tryKill(stray.pid);
    }
    throw new Error("The tool's processes would not end.");
  }

  /** The first process goes last, because the rest are found by their descent from it. */
  async function kill(): Promise<void> {
    if (WINDOWS && running()) await endWindowsTree(pid);
    const rows = await members().catch(() => []);
    if (!WINDOWS && (running() || rows.length > 0)) tryKill(-pid);
    for (const row of rows) tryKill(row.pid);
  }

  async function finish(): Promise<Exit> {
    const closed = new Promise((resolve) => child.once("close", resolve));
    const [code, signal] = await once(child, "exit");
    await (killing ??= kill());
    const timer = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), LINGER_MS);
    await closed;
    clearTimeout(timer);
    return signal ? { signal } : { code };
  }

  return {
    pid,
    reaperKey: String(-pid),
    sampleMs: 250,
    send: (data) => void channel.write(data),
    async usage() {
      const rows = await members();
      const bytes = rows.reduce((sum, row) => sum + row.bytes, 0);
      return { processes: rows.length, threads: rows.length, bytes };
    },
    sweep: (keep) => sweep([pid, keep]),
    kill: () => void (killing ??= kill()),
    finished: finish(),
  };
}

async function spawnChild({ command, args, cwd, env, mergeOutput }: Launch): Promise<ChildProcess> {
  // Two pipes would not keep the order of what is printed.
  const merging = mergeOutput && !WINDOWS ? ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh"] : [];
  const [program, ...words] = [...merging, command, ...args];
  try {
    const child = spawn(program, words, {
      cwd,
      env,
      detached: !WINDOWS,
      windowsHide: true,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
    await once(child, "spawn");
    return child;
  } catch (error) {
    throw new Failure(`${command} could not be started (${messageOf(error)}).`, {
      code: "unavailable",
    });
  }
}

async function endWindowsTree(pid: number): Promise<void> {
  const taskkill = `${Deno.env.get("SystemRoot") ?? "C:\\Windows"}\\System32\\taskkill.exe`;
  await new Deno.Command(taskkill, { args: ["/PID", String(pid), "/T", "/F"], stdin: "null" })
    .output().catch(() => tryKill(pid));
}
