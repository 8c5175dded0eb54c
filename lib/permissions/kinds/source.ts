import type { PermissionKind } from "../kind.ts";
import { describePath, PATH_SCOPE } from "../path_scope.ts";

/** Copying the file at `source_path`, or one that it imports, into an entry. */
export const source = {
  ...PATH_SCOPE,
  flagOf: "read",
  gravity: 30,
  verb: "take its code from",
  describe: (path, project) =>
    `take its code from ${describePath(path, project)}, which the agent can then read`,
} as const satisfies PermissionKind;
