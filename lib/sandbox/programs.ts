import { join } from "node:path";
import { tryRealPath, tryStat } from "../files/stat.ts";
import { isWithin } from "../files/real_path.ts";

const WINDOWS = Deno.build.os === "windows";
const DELIMITER = WINDOWS ? ";" : ":";
export const ABSOLUTE = WINDOWS ? /^([a-z]:[\\/]|\\\\)/i : /^\//;

/**
 * Lists the server's PATH without the folders in the project, because their programs came with a
 * clone or from a tool. A virtual or conda environment that the user activated is kept.
 */
export function programFolders(project?: string): string[] {
  const activated = ["VIRTUAL_ENV", "CONDA_PREFIX"].flatMap((name) => {
    const prefix = Deno.env.get(name);
    return (prefix && tryRealPath(prefix)) || [];
  });
  return (Deno.env.get("PATH") ?? "").split(DELIMITER).filter((folder) => {
    if (!ABSOLUTE.test(folder)) return false;
    const real = tryRealPath(folder) ?? folder;
    return !project || !isWithin(project, real) || activated.some((top) => isWithin(top, real));
  });
}

/** `programFolders` as the value of a PATH variable. */
export function programPath(project?: string): string {
  return programFolders(project).join(DELIMITER);
}

/** The folders in which a tool's installed dependencies keep their programs. */
export function packageProgramFolders(packages?: string): string[] {
  return packages ? [join(packages, "bin"), join(packages, "node_modules", ".bin")] : [];
}

/** Finds a program that was installed into the project, and that no link leads out of it. */
export function findProjectProgram(name: string, project: string): string | undefined {
  const folders = ["node_modules/.bin", ".venv/bin", "venv/bin"].map((at) => join(project, at));
  const found = findProgram(name, folders.join(DELIMITER));
  return found && isWithin(project, Deno.realPathSync(found)) ? found : undefined;
}

/**
 * Where `name` is found on a PATH, with symlinks left as they are. Relative entries are passed
 * over, because they would find programs in the project.
 */
export function findProgram(name: string, pathVariable: string): string | undefined {
  const endings = WINDOWS ? [".exe", ".com", ""] : [""];
  for (const folder of pathVariable.split(DELIMITER)) {
    if (!ABSOLUTE.test(folder)) continue;
    const stem = `${folder.replace(/[\\/]+$/, "")}${WINDOWS ? "\\" : "/"}${name}`;
    const found = endings.map((ending) => stem + ending).find(isProgram);
    if (found) return found;
  }
}

function isProgram(path: string): boolean {
  const info = tryStat(path);
  return info?.isFile === true && (WINDOWS || (info.mode! & 0o111) !== 0);
}
