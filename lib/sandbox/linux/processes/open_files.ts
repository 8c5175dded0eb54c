import { byPath, listNames, readLinkAt, statusAt } from "../kernel/files.ts";

/** A line of /proc/PID/maps for a shared mapping that can be written. */
const SHARED_MAPPING = /^\S+ .w.s \S+ \S+ \d+ +(\/.*)$/gm;

/** The files that a process can write without opening them again: by descriptor, or by mapping. */
export function listFilesOpenToWrite(pid: number): string[] {
  try {
    const links = [...listNames(byPath(`/proc/${pid}/fd`))]
      .map((number) => byPath(`/proc/${pid}/fd/${number}`));
    // The mode of a descriptor's link shows how it was opened.
    const written = links.filter((link) => (statusAt(link)?.mode ?? 0) & 0o200);
    const mapped = Deno.readTextFileSync(`/proc/${pid}/maps`).matchAll(SHARED_MAPPING);
    return [
      ...written.flatMap((link) => readLinkAt(link) ?? []),
      ...mapped.map(([, path]) => path),
    ];
  } catch {
    // The process has ended.
    return [];
  }
}
