import { delimiter } from "node:path";
import { Failure } from "../../errors/failure.ts";
import { tryStat } from "../../files/stat.ts";
import { looksLikeProgram } from "../../sandbox/program_files.ts";
import {
  findProgram,
  findProjectProgram,
  packageProgramFolders,
  programPath,
} from "../../sandbox/programs.ts";
import type { AccessContext, PermissionKind } from "../kind.ts";
import { PATH_SCOPE } from "../path_scope.ts";

export const run = {
  field: {
    takes: "list",
    help: 'Programs to start, such as git (which needs read "."). Not grep, sed',
  },
  flag: { list: "PROGRAMS", help: "Approve running these programs, or any" },
  gravity: 50,
  verb: "run",
  parse: (scope, project) => isPath(scope) ? PATH_SCOPE.parse(scope, project) : scope,
  check(scope, path, protectedPaths) {
    // A tool can read any program that it can start.
    if (isPath(scope)) protectedPaths.check("run", scope, path);
  },
  display: (value, project) => isPath(value) ? asPath(PATH_SCOPE.display(value, project)) : value,
  describe: (program) => `start the program ${JSON.stringify(program)}, under the same limits`,
  access: (names, context) => ({ run: names.map((name) => locateProgram(name, context)) }),
} as const satisfies PermissionKind;

function isPath(program: string): boolean {
  return /[\\/]/.test(program);
}

/** Without a slash, a program at the top of the project would be taken for a name. */
function asPath(scope: string): string {
  return isPath(scope) ? scope : `./${scope}`;
}

/** The project comes last, so that a clone cannot replace a program that the user knows. */
function locateProgram(name: string, { project: { root }, packages }: AccessContext): string {
  const searchPath = [...packageProgramFolders(packages), programPath(root)].join(delimiter);
  const found = isPath(name)
    ? name
    : findProgram(name, searchPath) ?? (root && findProjectProgram(name, root));
  if (!found || !tryStat(found)?.isFile) {
    throw new Failure(
      `The program "${name}" in "run" was not found on PATH, or in the project's node_modules or ` +
        "virtual environment. Install it, or give its path.",
      { code: "unavailable" },
    );
  }
  // Without this check, "run" would be a way to read any file.
  if (looksLikeProgram(found)) return found;
  throw new Failure(
    `${found} in "run" is not a program. Start a script with a #! line, or put the file in "read".`,
  );
}
