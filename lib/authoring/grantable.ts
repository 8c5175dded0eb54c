import type { Entry } from "../catalog/entry.ts";
import type { ToolStatus } from "../inventory/status.ts";
import { type Claim, ownClaims, uncovered } from "../permissions/claims.ts";
import { resolveAccess } from "../permissions/resolve_access.ts";
import type { Project } from "../project/project.ts";

/**
 * Throws if a new claim could not be honoured on this machine, as when a program is missing. The
 * user is then not asked for something that would fail afterwards.
 */
export function requireGrantable(
  { permissions = {}, dependencies = [] }: Entry,
  { claims, previous, project }: { claims: Claim[]; previous?: ToolStatus; project: Project },
): void {
  const had = previous && previous.state !== "invalid" ? previous.claims : [];
  // A program may come with a dependency, which is installed only once the user has agreed.
  const checked = uncovered(ownClaims(claims), had)
    .filter(({ kind }) => kind !== "run" || dependencies.length === 0);
  resolveAccess(checked, { permissions, project, variable: () => undefined });
}
