import { Failure } from "../errors/failure.ts";
import { isWithin, realPathOf } from "../files/real_path.ts";
import { absolutePath, reachesHome, scopeFor } from "../project/paths.ts";
import type { Project } from "../project/project.ts";
import { isCredentialPath } from "../sandbox/scopes/names.ts";
import type { AccessContext, PermissionKind } from "./kind.ts";

/** The parts that every kind whose scopes are paths has in common. */
export const PATH_SCOPE = {
  parse(scope, project) {
    if (!scope.includes("*")) return realPathOf(absolutePath(scope, project));
    throw new Failure(`The scope ${JSON.stringify(scope)} is a pattern. Name a folder or a file.`);
  },
  // A folder's scope leaves credential files out, so naming one needs an approval of its own.
  covers: (granted, asked) =>
    isWithin(granted.value, asked.value) && !isCredentialPath(asked.value),
  display: scopeFor,
} satisfies Partial<PermissionKind>;

/** A path in words that say whether it is part of the project. */
export function describePath(path: string, project: Project): string {
  if (!project.root) return JSON.stringify(path);
  const scope = scopeFor(path, project);
  if (scope === ".") return `everything in the project (${path})`;
  return `${JSON.stringify(scope)} ${scope === path ? "outside" : "in"} the project`;
}

/** A tool with a scope under `~` gets the user's home folder as `HOME`, so that `~` expands. */
export function homeAccess({ declared, project }: AccessContext): { home?: string } {
  return declared.some(reachesHome) ? { home: project.home } : {};
}
