export const ABSENT = "absent";

/** File times advance in ticks: up to 16 ms on most file systems, two seconds on FAT. */
const TICK_MS = 20;
const COARSE_TICK_MS = 2_020;

let unsettled = 0;

/**
 * A value that differs whenever the file's content may have. Take it before reading. A file changed
 * within the current tick could change again unseen, so it gets a new stamp each time it is asked.
 */
export function fingerprintOf(path: string): string {
  const now = Date.now();
  let info: Deno.FileInfo;
  try {
    info = Deno.lstatSync(path);
  } catch (error) {
    const absent = error instanceof Deno.errors.NotFound ||
      error instanceof Deno.errors.NotADirectory;
    return absent ? ABSENT : "unreadable";
  }
  const [written, changed] = [Number(info.mtime), Number(info.ctime)];
  // Deno gives ctime in whole seconds. It stands in where mtime is that coarse, or was set back.
  const recent = written % 1000 === 0 || written < changed - 1000
    ? Math.abs(now - (changed || written)) < COARSE_TICK_MS
    : Math.abs(now - written) < TICK_MS;
  if (recent) return `unsettled:${unsettled++}`;
  return `${info.ino}:${info.size}:${info.mode}:${written}:${changed}`;
}
