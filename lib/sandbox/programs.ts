const WINDOWS = Deno.build.os === "windows";

/**
 * Where `name` is found on a PATH, with symlinks left as they are. Relative entries are passed
 * over, because they would find programs in the project.
 */
export function findProgram(name: string, pathVariable: string): string | undefined {
  const endings = WINDOWS ? [".exe", ".com", ""] : [""];
  for (const folder of pathVariable.split(WINDOWS ? ";" : ":")) {
    if (!(WINDOWS ? /^([a-z]:[\\/]|\\\\)/i : /^\//).test(folder)) continue;
    const stem = `${folder.replace(/[\\/]+$/, "")}${WINDOWS ? "\\" : "/"}${name}`;
    const found = endings.map((ending) => stem + ending).find(isProgram);
    if (found) return found;
  }
}

function isProgram(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && (WINDOWS || (mode! & 0o111) !== 0);
  } catch {
    return false;
  }
}
