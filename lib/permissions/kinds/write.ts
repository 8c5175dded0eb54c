import { dirname, extname } from "node:path";
import { Failure, messageOf } from "../../errors/failure.ts";
import { tryStat } from "../../files/stat.ts";
import type { PermissionKind } from "../kind.ts";
import { describePath, homeAccess, PATH_SCOPE } from "../path_scope.ts";

export const write = {
  ...PATH_SCOPE,
  field: { takes: "list", help: 'Includes read. Name a subfolder or files, not "."' },
  flag: { list: "PATHS", help: "Approve writing these paths, or any" },
  gravity: 70,
  verb: "change",
  check: (scope, path, protectedPaths) => protectedPaths.check("write", scope, path),
  describe: (path, project) => `read, change and delete ${describePath(path, project)}`,
  access(paths, context) {
    paths.forEach((path, index) => create(path, context.declared[index]));
    return { write: paths, ...homeAccess(context) };
  },
} as const satisfies PermissionKind;

/** Creates a scope that does not exist: a file if its name has an extension, else a folder. */
function create(path: string, scope: string): void {
  if (tryStat(path)) return;
  const isFile = extname(path) !== "" && !/[\\/]$/.test(scope);
  try {
    Deno.mkdirSync(isFile ? dirname(path) : path, { recursive: true });
    if (isFile) Deno.writeTextFileSync(path, "", { append: true });
  } catch (error) {
    throw new Failure(`The write scope "${scope}" cannot be created: ${messageOf(error)}`);
  }
}
