import { spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import type { Exit, Launch, Listener, ProcessTree, SandboxStatus } from "./sandbox.ts";
import { removeAll } from "./scratch.ts";

export { emptyScratch, makeScratch, scratchRoot } from "./scratch.ts";

export function sandboxStatus(): Promise<SandboxStatus> {
  return Promise.resolve({ enforced: true, detail: "Nothing is confined yet." });
}

export function launch(launch: Launch, listener: Listener): Promise<ProcessTree> {
  const merge = launch.mergeOutput ? " 2>&1" : "";
  const child = spawn(
    "/bin/sh",
    ["-c", `exec "$@"${merge}`, "sh", launch.command, ...launch.args],
    {
      cwd: launch.cwd,
      env: launch.env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    },
  );
  const pid = child.pid!;
  const channel = child.stdio[3] as Duplex;
  channel.on("data", (chunk) => listener.channel(chunk)).on("error", () => {});
  child.stdout!.on("data", (chunk) => listener.stdout(chunk));
  child.stderr!.on("data", (chunk) => listener.stderr(chunk));
  const kill = (): void => {
    try {
      Deno.kill(-pid, "SIGKILL");
    } catch { /* Already gone. */ }
  };
  child.on("exit", kill);
  const ended = new Promise<Exit>((resolve) =>
    child.on("close", async (code, signal) => {
      await removeAll(launch.scratch);
      resolve(signal ? { signal } : { code: code! });
    })
  );
  return Promise.resolve({
    pid,
    send: (data) => void channel.write(data),
    setBusy() {},
    sweep: () => Promise.resolve(),
    kill,
    ended,
  });
}
