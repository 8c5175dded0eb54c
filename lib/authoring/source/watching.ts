import type { Entry } from "../../catalog/entry.ts";
import { attempt, Failure } from "../../errors/failure.ts";
import { watchedFiles } from "../../inventory/entry_claims.ts";
import type { Snapshot } from "../../inventory/snapshot.ts";
import { declaredClaims } from "../../permissions/claims.ts";
import type { Project } from "../../project/project.ts";

/** Refuses to watch a file that a tool may write, as that tool could then change this one's code. */
export function requireUnwritable(entry: Entry, snapshot: Snapshot, project: Project): void {
  const files = watchedFiles(entry, project);
  if (files.length === 0) return;
  const protectedPaths = snapshot.protect(() => files);
  const others = snapshot.all()
    .flatMap((tool) => tool.state === "ready" && tool.name !== entry.name ? tool.entry : []);
  for (const { name, permissions = {} } of [entry, ...others]) {
    const claims = attempt(() => declaredClaims(permissions, project, protectedPaths));
    if (claims instanceof Failure) {
      throw new Failure(
        `The file cannot be watched while "${name}" may write it. ${claims.message}`,
      );
    }
  }
}
