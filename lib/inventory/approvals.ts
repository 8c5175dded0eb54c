import { isAbsolute, join, relative } from "node:path";
import { isWithin } from "../files/real_path.ts";
import type { Claim } from "../permissions/claims.ts";
import type { Project } from "../project/project.ts";
import type { Approval, ToolRecord } from "./ledger.ts";

/**
 * The approvals that could apply in `project`, the most specific first. `inherited` is the tool's
 * record in the main checkout, if the project is a linked worktree.
 */
export function findApprovals([own, inherited]: ToolRecord[], project: Project): Approval[] {
  const forProject = own.approvalsByProject?.find(([root]) => root === project.root)?.[1];
  // A tool that was removed or added here is not the main checkout's tool, whatever its name.
  const isOwn = own.revisions.some(({ action }) => action === "removed" || action === "added");
  const claims = isOwn ? undefined : inherited?.approval?.claims
    .filter(({ kind }) => kind !== "source" || !own.stoppedWatching);
  const shared = claims && { ...inherited.approval, claims: inheritClaims(claims, project) };
  return [forProject, own.approval, shared].filter((approval) => approval !== undefined);
}

/**
 * Stores an approval in a tool's record. `root` is given for a personal tool, whose approval holds
 * only in that project if it reaches into it.
 */
export function withApproval(record: ToolRecord, approval: Approval, root?: string): ToolRecord {
  if (root === undefined || !approval.claims.some((claim) => liesWithin(claim, root))) {
    return { ...record, approval };
  }
  const others = record.approvalsByProject?.filter(([other]) => other !== root) ?? [];
  return { ...record, approvalsByProject: [...others, [root, approval]] };
}

/** What a linked worktree gets from its main checkout's claims: the same places in its own tree. */
export function inheritClaims(claims: Claim[], project: Project): Claim[] {
  const { mainCheckout } = project;
  return mainCheckout ? moveClaims(claims, mainCheckout, project) : claims;
}

/** Changes each path within one checkout into the same path within another. */
export function moveClaims(
  claims: Claim[],
  { root: from }: Project,
  { root: to }: Project,
): Claim[] {
  return claims.map((claim) =>
    from && to && liesWithin(claim, from)
      ? { ...claim, value: join(to, relative(from, claim.value)) }
      : claim
  );
}

function liesWithin({ value }: Claim, root: string): boolean {
  return isAbsolute(value) && isWithin(root, value);
}
