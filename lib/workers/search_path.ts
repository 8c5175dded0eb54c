import { basename, delimiter, dirname, resolve } from "node:path";
import { tryStat } from "../files/stat.ts";
import { interpretersOf } from "../sandbox/program_files.ts";
import { findProgram, packageProgramFolders, programFolders } from "../sandbox/programs.ts";
import type { WorkerSpec } from "./spec.ts";

const SYSTEM_FOLDERS = ["/usr/local/bin", "/usr/bin", "/bin"];

/**
 * The PATH of a tool, on which a granted program's name finds the program that was granted.
 *
 * A grant by name is the first match on the user's PATH, so the folders that are taken from there
 * keep their order. A confined tool gets only those that hold a program which it may start.
 */
export function searchPathOf({ access, interpreter, cwd, packages }: WorkerSpec): string {
  const usersFolders = programFolders(access.unsandboxed ? undefined : cwd).map((f) => resolve(f));
  // A script such as npm names its interpreter on a #! line, which searches the PATH as well.
  const granted = access.run.flatMap((program) => [
    program,
    ...interpretersOf(program, usersFolders.join(delimiter))
      .filter((needed) => usersFolders.includes(dirname(needed))),
  ]);
  const needed = new Set([...granted, interpreter.path].map((program) => dirname(program)));
  const folders = usersFolders.filter((folder) => access.unsandboxed || needed.has(folder));

  // The user chose any other folder on purpose, so it goes as early as it can without hiding a grant.
  for (const folder of needed.difference(new Set(folders))) {
    const hidden = granted.filter((program) => findProgram(basename(program), folder))
      .filter((program) => !access.run.includes(resolve(folder, basename(program))));
    const last = folders.findLastIndex((other) => hidden.some((path) => dirname(path) === other));
    folders.splice(last + 1, 0, folder);
  }
  const installed = packageProgramFolders(packages).filter(tryStat);
  const system = access.unsandboxed ? [] : SYSTEM_FOLDERS;
  return [...new Set([...installed, ...folders, ...system])].join(delimiter);
}
