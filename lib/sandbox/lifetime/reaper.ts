export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

/**
 * Removes its arguments. The system's own programs cope with locked folders, names that are not
 * UTF-8 and any depth, and with -R they follow no symlink that they find.
 */
export const REMOVE_SCRIPT = `rm -rf -- "$@" || {
  for path; do [ -L "$path" ] || chmod -R u+rwX "$path"; done
  rm -rf -- "$@"
}`;

/*
 * A server that is killed cannot clean up. So while it has any scratch folder, one shell outside the
 * sandbox waits on a pipe from the server. Each line lists the trees, and the end of input means
 * that the server has died. $1 starts the path of each of this server's scratch folders.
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
  folders: number;
  traces: string[];
}

let current: Reaper | undefined;

/** Has a tree ended if the server dies. Its scratch folder must outlast the returned release. */
export function guardTree(trace: string): () => void {
  const reaper = current;
  if (!reaper) return () => {};
  reaper.traces.push(trace);
  tell(reaper);
  return () => {
    reaper.traces.splice(reaper.traces.indexOf(trace), 1);
    tell(reaper);
  };
}

/** Has all whose path starts with `stem` removed if the server dies. Returns the release. */
export function guardScratch(stem: string): () => Promise<void> {
  // Windows has no such shell.
  if (Deno.build.os === "windows") return () => Promise.resolve();
  const reaper = current ??= start(stem);
  reaper.folders++;
  return async () => {
    if (--reaper.folders > 0) return;
    current = undefined;
    reaper.process.ref();
    try {
      reaper.process.kill("SIGKILL");
    } catch { /* Someone else ended it. */ }
    await reaper.process.status;
    await reaper.input.close().catch(() => {});
  };
}

function start(stem: string): Reaper {
  const process = new Deno.Command("/bin/sh", {
    args: ["-c", SCRIPT, "toolkiln-reaper", stem],
    cwd: "/",
    clearEnv: true,
    env: { PATH: SYSTEM_PATH },
    stdin: "piped",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  process.unref();
  return { process, input: process.stdin.getWriter(), folders: 0, traces: [] };
}

function tell({ input, traces }: Reaper): void {
  input.write(new TextEncoder().encode(`${[...new Set(traces)].join(" ")}\n`)).catch(() => {});
}
