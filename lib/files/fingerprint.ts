import { dirname } from "node:path";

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

/** For each file that was absent, the nearest folder that existed, and its fingerprint then. */
const absences = new Map<string, { folder: string; fingerprint: string }>();

/**
 * Like `fingerprintOf`, for a file that is looked up on every call and seldom exists. A failed
 * look-up throws, which costs as much as several that succeed. A file stays absent for as long as
 * the nearest folder above it is unchanged, so that folder is looked up in its place.
 */
export function fingerprintOfOptional(path: string): string {
  const absence = absences.get(path);
  if (absence && fingerprintOf(absence.folder) === absence.fingerprint) return ABSENT;
  absences.delete(path);
  const own = fingerprintOf(path);
  if (own !== ABSENT) return own;
  for (let child = path; child !== dirname(child); child = dirname(child)) {
    const folder = dirname(child);
    const fingerprint = fingerprintOf(folder);
    if (fingerprint === ABSENT) continue;
    // The child is looked up again, as it may have been made just before that fingerprint.
    if (fingerprintOf(child) === ABSENT) absences.set(path, { folder, fingerprint });
    break;
  }
  return ABSENT;
}
