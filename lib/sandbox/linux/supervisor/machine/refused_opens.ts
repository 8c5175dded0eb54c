import { realPathOf } from "../../../../files/real_path.ts";
import { tryStat } from "../../../../files/stat.ts";
import { parentOf } from "../../../scopes/paths.ts";
import { O_ACCMODE, O_CREAT, O_EXCL, O_TRUNC } from "../../kernel/numbers.ts";
import type { ScopedFiles } from "../../scopes/scoped_files.ts";

/** Landlock tells nobody what it refuses, so this works out what it is about to do with an open. */
export function reportIfRefused(path: string, flags: number, files: ScopedFiles): void {
  const writes = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) !== 0;
  const isAllowed = (at: string): boolean => writes ? files.isPrivate(at) : files.isGranted(at);
  if (isAllowed(path) || path.startsWith("/dev/")) return;
  if (!tryStat(flags & O_CREAT ? parentOf(path) : path)) return;
  const real = realPathOf(path);
  if (isAllowed(real)) return;
  if (!writes) return files.report("read", real);
  // A file that is made exclusively has a new name each time, so only its folder can be granted.
  files.report("write", flags & O_EXCL ? parentOf(real) : real);
}
