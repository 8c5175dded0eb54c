export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

/**
 * This script removes its arguments. The system's own programs cope with locked folders, names that
 * are not UTF-8 and any depth, and with -R they follow no symlink that they find.
 */
export const REMOVE_SCRIPT = `rm -rf -- "$@" || {
  for path; do [ -L "$path" ] || chmod -R u+rwX "$path"; done
  rm -rf -- "$@"
}`;

/*
 * A server that is killed cannot clean up. So while it has any scratch folder, one shell outside
 * the sandbox waits on a pipe from the server. That shell is the reaper. Each line that it reads
 * lists the keys of the running trees, and the end of its input means that the server has died. It
 * then kills those trees, and removes every path that starts with $1: this server's scratch
 * folders.
 */
const SCRIPT = `
trap '' HUP INT TERM
while read -r line; do keys=$line; done
for key in $keys; do
  case $key in
  -*) kill -s KILL -- "$key" ;;
  *)
    before=
    while found=$(grep -ls "^Max file locks  *$key" /proc/[0-9]*/limits); [ "$found" != "$before" ]; do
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
  keys: string[];
}

let current: Reaper | undefined;

/**
 * Has the reaper kill a tree if the server dies. The returned function cancels that, and must be
 * called before the tree's scratch folder is released.
 */
export function guardTree(key: string): () => void {
  const reaper = current;
  if (!reaper) return () => {};
  reaper.keys.push(key);
  sendKeys(reaper);
  return () => {
    reaper.keys.splice(reaper.keys.indexOf(key), 1);
    sendKeys(reaper);
  };
}

/**
 * Has the reaper remove every path that starts with `stem` if the server dies. The returned
 * function releases one folder, and the reaper ends with the last.
 */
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
  return { process, input: process.stdin.getWriter(), folders: 0, keys: [] };
}

function sendKeys({ input, keys }: Reaper): void {
  input.write(new TextEncoder().encode(`${[...new Set(keys)].join(" ")}\n`)).catch(() => {});
}
