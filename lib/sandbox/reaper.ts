import { REMOVE_SCRIPT, scratchStem, SYSTEM_PATH } from "./scratch.ts";

/*
 * A server that is killed cannot clean up. So while any tree exists, one shell outside the sandbox
 * waits on a pipe from the server. Each line lists the trees, and the end of input means that the
 * server has died. $1 starts the path of each of this server's scratch folders.
 */
const SCRIPT = `
trap '' HUP INT TERM
while read -r line; do traces=$line; done
for trace in $traces; do
  case $trace in
  -*) kill -s KILL -- "$trace" ;;
  *)
    before=
    while found=$(grep -ls "^Max file locks  *$trace" /proc/[0-9]*/limits); [ "$found" != "$before" ]; do
      for file in $found; do pid=\${file#/proc/}; kill -s KILL "\${pid%/limits}"; done
      before=$found
    done ;;
  esac
done
set -- "$1"*
${REMOVE_SCRIPT}`;

interface Reaper {
  process: Deno.ChildProcess;
  input: WritableStreamDefaultWriter<Uint8Array>;
  traces: string[];
}

let current: Reaper | undefined;

/** Has a tree and its scratch folder removed if the server dies. Returns the way to call that off. */
export function guard(trace: string, scratch: string): () => Promise<void> {
  // Windows has no such shell.
  if (Deno.build.os === "windows") return () => Promise.resolve();
  const reaper = current ??= start(scratch);
  reaper.traces.push(trace);
  tell(reaper);
  return async () => {
    reaper.traces.splice(reaper.traces.indexOf(trace), 1);
    if (reaper.traces.length > 0) return tell(reaper);
    current = undefined;
    reaper.process.ref();
    try {
      reaper.process.kill("SIGKILL");
    } catch { /* Someone else ended it. */ }
    await reaper.process.status;
    await reaper.input.close().catch(() => {});
  };
}

function start(scratch: string): Reaper {
  const process = new Deno.Command("/bin/sh", {
    args: ["-c", SCRIPT, "toolkiln-reaper", scratchStem(scratch)],
    cwd: "/",
    clearEnv: true,
    env: { PATH: SYSTEM_PATH },
    stdin: "piped",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  process.unref();
  return { process, input: process.stdin.getWriter(), traces: [] };
}

function tell({ input, traces }: Reaper): void {
  input.write(new TextEncoder().encode(`${[...new Set(traces)].join(" ")}\n`)).catch(() => {});
}
