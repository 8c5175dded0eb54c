import { Failure } from "../../errors/failure.ts";
import { tryStat } from "../../files/stat.ts";
import type { Project } from "../../project/project.ts";
import { looksLikeProgram } from "../../sandbox/program_files.ts";
import { findProgram, programPath } from "../../sandbox/programs.ts";
import type { PermissionKind } from "../kind.ts";
import { PATH_SCOPE } from "../path_scope.ts";

export const run = {
  field: { takes: "list", help: 'Programs to start, such as git (which needs read ".")' },
  flag: { list: "PROGRAMS", help: "Approve running these programs, or any" },
  gravity: 50,
  verb: "run",
  parse: (scope, project) => isPath(scope) ? PATH_SCOPE.parse(scope, project) : scope,
  check(scope, path, protectedPaths) {
    // A tool can read any program that it can start.
    if (isPath(scope)) protectedPaths.check("run", scope, path);
  },
  describe: (program) => `start the program ${JSON.stringify(program)}, under the same limits`,
  access: (names, { project }) => ({ run: names.map((name) => locateProgram(name, project)) }),
} as const satisfies PermissionKind;

function isPath(program: string): boolean {
  return /[\\/]/.test(program);
}

function locateProgram(name: string, project: Project): string {
  const found = isPath(name) ? name : findProgram(name, programPath(project.root));
  if (!found || !tryStat(found)?.isFile) {
    throw new Failure(
      `The program "${name}" in "run" was not found. Install it, or give its path.`,
      { code: "unavailable" },
    );
  }
  // Without this check, "run" would be a way to read any file.
  if (looksLikeProgram(found)) return found;
  throw new Failure(
    `${found} in "run" is not a program. Start a script with a #! line, or put the file in "read".`,
  );
}
