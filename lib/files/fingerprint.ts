/** The fingerprint of a path at which nothing exists. */
export const ABSENT = "absent";

/** File times advance in ticks of up to 16 ms on most file systems, and of two seconds on FAT. */
const TICK_MS = 20;
const COARSE_TICK_MS = 2_020;

let unsettled = 0;

/**
 * Summarises a file's metadata in a string that changes whenever its content may have changed. Call
 * it before reading the file.
 *
 * A file that changed within the current clock tick could change again and keep the same times, so
 * such a file gets a different fingerprint on every call.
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
  // Deno reports ctime in whole seconds, so it is used only if mtime is equally coarse or has been
  // set back.
  const recent = written % 1000 === 0 || written < changed - 1000
    ? Math.abs(now - (changed || written)) < COARSE_TICK_MS
    : Math.abs(now - written) < TICK_MS;
  if (recent) return `unsettled:${unsettled++}`;
  return `${info.ino}:${info.size}:${info.mode}:${written}:${changed}`;
}

/**
 * Returns a cheap test of whether a file exists, for a file that seldom does. Looking up an absent
 * file throws, which costs several look-ups, so the answer is kept until its folder changes.
 */
export function existenceTest(folder: string, name: string): () => boolean {
  let last: { fingerprint: string; exists: boolean } | undefined;
  return () => {
    const fingerprint = fingerprintOf(folder);
    if (fingerprint !== last?.fingerprint) {
      last = { fingerprint, exists: fingerprintOf(`${folder}/${name}`) !== ABSENT };
    }
    return last.exists;
  };
}
