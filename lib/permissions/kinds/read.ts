import { tryStat } from "../../files/stat.ts";
import type { PermissionKind } from "../kind.ts";
import { describePath, homeAccess, PATH_SCOPE } from "../path_scope.ts";

export const read = {
  ...PATH_SCOPE,
  field: { takes: "list", help: "Files or folders: in the project, absolute, or under ~" },
  flag: { list: "PATHS", help: "Approve reading these paths, or any" },
  includedIn: "write",
  gravity: 40,
  verb: "read",
  check: (scope, path, protectedPaths) => protectedPaths.check("read", scope, path),
  describe: (path, project) => `read ${describePath(path, project)}`,
  access: (paths, context) => ({ read: paths.filter(tryStat), ...homeAccess(context) }),
} as const satisfies PermissionKind;
