import type { Approvals, Context } from "../authoring/approval/approvals.ts";
import { type Proposal, propose } from "../authoring/approval/request.ts";
import type { Consent } from "../authoring/commit.ts";
import type { Runtimes } from "../calls/runtimes.ts";
import type { Entry } from "../catalog/entry.ts";
import { RUN_NAME } from "../catalog/names.ts";
import { Failure } from "../errors/failure.ts";
import { changedCallees, codeDigests, isCompletionOf } from "../inventory/binding.ts";
import { DECLINED } from "../inventory/explain.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { NEW_RECORD } from "../inventory/ledger.ts";
import type { PendingTool } from "../inventory/status.ts";
import { bindsCode, type Claim, uncovered } from "../permissions/claims.ts";
import { flagsFor } from "../permissions/standing.ts";
import { describeClaims } from "../permissions/wording.ts";
import type { AuditLog } from "../project/audit_log.ts";
import { commandFor } from "../project/commands.ts";
import { shellJoin } from "../text/shell_join.ts";

export interface ApprovalServices {
  inventory: Inventory;
  runtimes: Runtimes;
  log: AuditLog;
  approvals(): Promise<Approvals>;
}

/** Why a run may have what it asks for. */
export interface Grant {
  claims: Claim[];
  /** What the user said yes to. It is absent if nothing had to be asked. */
  consent?: Consent;
  /** How often the project's approval had been revoked. One more time overrules the grant. */
  revocations: number;
}

const TERM = "The approval is for this run, and for one tool that is made from it.";

/** Puts a run to the user, unless all that it asks for is approved for the whole project. */
export async function approveRun(
  entry: Entry,
  context: Context,
  services: ApprovalServices,
): Promise<Grant> {
  const { inventory, log } = services;
  const { name } = entry;
  const snapshot = inventory.snapshot();
  const { revocations } = snapshot.contents.allowed;
  const claims = snapshot.claims(entry);
  const missing = uncovered(claims, snapshot.standing);
  if (missing.length === 0) return { claims, revocations };

  await services.runtimes.checkPackages(entry, context);
  const identity = { name, digest: "", personal: false, record: NEW_RECORD, revision: 0 };
  const tool: PendingTool = {
    ...identity,
    trust: "recorded",
    state: "pending",
    checked: false,
    entry,
    claims,
    missing,
  };
  const proposal = await propose(tool, services);
  proposal.request.summary.splice(-1, 1, TERM);
  const answer = await (await services.approvals()).askForRun(proposal, context);
  if (answer !== "approved") {
    log.call("refused", name, "pending");
    throw notApproved(missing, { declined: answer === "declined" }, inventory);
  }
  log.change("approved", name, flagsFor(missing, inventory.settings.project).join(" "));
  return { claims, consent: proposal.consent, revocations };
}

/** Whether the yes that a run was given also answers this proposal for a tool made from it. */
export function coversTool(run: { entry: Entry; grant: Grant }, proposal: Proposal): boolean {
  const { consent } = run.grant;
  const { entry, request, tool, consent: asked } = proposal;
  // A personal tool would take the approval into other projects.
  if (!consent || request.foreign || tool.personal || entry instanceof Failure) return false;
  if (uncovered(asked.claims, consent.claims).length > 0) return false;
  if (!request.boundToCode) return true;
  return isCompletionOf(codeDigests(run.entry), codeDigests(entry)) &&
    changedCallees(consent.callees ?? [], asked.callees ?? []).length === 0;
}

function notApproved(
  missing: Claim[],
  { declined }: { declined: boolean },
  { settings: { project, noPersist } }: Inventory,
): Failure {
  const flags = flagsFor(missing, project);
  // A secret or full access is better approved for code that the user has read. A flag would
  // also go on covering a secret whose binding was dropped.
  const offersCommand = !noPersist && !bindsCode(missing) &&
    missing.every(({ kind }) => kind !== "env");
  const command = offersCommand ? commandFor(project, ["allow", ...flags]) : undefined;
  const lines = [
    `The code was not run, as it needs the user's approval. It asks to ${
      describeClaims(missing, project).join("; ")
    }.`,
    declined && DECLINED,
    offersCommand
      ? "The command below approves that for every tool and run of this project."
      : "If it is saved as a tool, the user can read it and approve it in a terminal.",
  ];
  return new Failure(lines.filter(Boolean).join("\n"), {
    code: "not_allowed",
    remedies: [{ action: "approve", tool: RUN_NAME, command, flags: shellJoin(flags) }],
  });
}
