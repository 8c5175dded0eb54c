import { isWithin } from "../../files/real_path.ts";
import { isGitScope } from "../../sandbox/scopes/names.ts";
import type { PermissionKind } from "../kind.ts";
import { describePath, homeAccess, PATH_SCOPE } from "../path_scope.ts";

export const write = {
  ...PATH_SCOPE,
  field: { takes: "list", help: 'Includes read. "." is the project; ".git" allows commits' },
  flag: { list: "PATHS", help: "Approve writing these paths, or any" },
  gravity: 70,
  verb: "change",
  check: (scope, path, protectedPaths) => protectedPaths.check("write", scope, path),
  // A folder's scope stops at a repository's own folder, so that needs an approval of its own.
  covers: (granted, asked) => !isGitScope(asked.value) && PATH_SCOPE.covers(granted, asked),
  describe(path, project) {
    const where = describePath(path, project);
    if (isGitScope(path)) return `commit, and change or delete branches and tags, in ${where}`;
    const holdsProject = project.root !== undefined && isWithin(path, project.root);
    const except = holdsProject ? ", except protected paths and credential files" : "";
    return `read, change and delete ${where}${except}`;
  },
  access: (paths, context) => ({
    write: paths,
    writeFolders: paths.filter((_, index) => /[\\/]$/.test(context.declared[index])),
    ...homeAccess(context),
  }),
} as const satisfies PermissionKind;
