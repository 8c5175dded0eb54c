import type { CallContext } from "../../calls/context.ts";
import { Failure } from "../../errors/failure.ts";
import { isCompletionOf } from "../../inventory/binding.ts";
import { findRevision } from "../../inventory/ledger.ts";
import type { Snapshot } from "../../inventory/snapshot.ts";
import type { PendingTool } from "../../inventory/status.ts";
import { canonicalJson } from "../../json/digest.ts";
import { flagsFor } from "../../permissions/standing.ts";
import type { Consent } from "../commit.ts";
import type { ExampleReport } from "../examples.ts";
import { type Saved, type SaveServices, saveTool } from "../save.ts";
import type { Proposal } from "./request.ts";

/** The user said yes, but the tool then failed the checks that had waited for that. */
export class FailedAfterApproval extends Failure {
  readonly failure: Failure;

  constructor(failure: Failure, outcome: string) {
    super(`${failure.message}\n${outcome}`, { code: failure.code, remedies: failure.remedies });
    this.failure = failure;
  }
}

export function changedSinceShown(name: string): Failure {
  return new Failure(`"${name}" changed after the user was asked, so it is not approved.`, {
    code: "conflict",
  });
}

/** Acts on the user's yes: installs the tool's packages, runs its examples and records the approval. */
export async function accept(
  proposal: Proposal,
  context: CallContext,
  services: SaveServices,
): Promise<ExampleReport[]> {
  const { inventory, log } = services;
  const { tool, entry } = proposal;
  const consent = confirmConsent(proposal, inventory.freshSnapshot(tool.name));
  if (!consent) throw changedSinceShown(tool.name);
  let saved: Saved | undefined;
  try {
    if (entry instanceof Failure) throw entry;
    const purpose = { kind: "approval", previous: tool, consent } as const;
    saved = await saveTool({ entry, trust: "recorded" }, { purpose, context }, services);
  } catch (error) {
    if (!(error instanceof Failure) || context.signal?.aborted) throw error;
    throw new FailedAfterApproval(error, await fallBack(tool, services));
  }
  if (!saved) throw changedSinceShown(tool.name);
  const flags = flagsFor(proposal.consent.claims, inventory.settings.project);
  log.change("approved", tool.name, flags.join(" ") || "its code");
  return saved.examples;
}

/** Returns the consent if the tool, its scopes and its callees are still what the user was shown. */
function confirmConsent(
  { tool, consent, revocations }: Proposal,
  snapshot: Snapshot,
): Consent | undefined {
  const now = snapshot.status(tool.name);
  if (now?.digest !== tool.digest || now.state === "invalid") return undefined;
  if (snapshot.revocations(tool.name) !== revocations) return undefined;
  const shownClaims = new Set(consent.claims.map(canonicalJson));
  if (!now.claims.every((claim) => shownClaims.has(canonicalJson(claim)))) return undefined;
  if (!consent.callees) return consent;

  // One yes can cover a caller and its callee. The callee is saved first, which pins its packages.
  const shownCode = new Map(consent.callees);
  const callees = snapshot.calleeCode(snapshot.callees(now.entry));
  const asShown = callees.every(([name, code]) => isCompletionOf(shownCode.get(name), code));
  return asShown ? { ...consent, callees } : undefined;
}

/** Puts back the last revision that passed its checks, if there is one, and says what was done. */
async function fallBack(tool: PendingTool, services: SaveServices): Promise<string> {
  const { inventory } = services;
  const { record, name } = tool;
  const good = record.revisions.findLast(({ checked, digest }) => checked || !digest);
  const isOwnEdit = findRevision(record, tool.digest)?.trust === "written" && !tool.checked;
  if (isOwnEdit && good?.trust && good.digest && good.digest !== tool.digest) {
    const draft = { entry: inventory.entryAt(name, good.digest), trust: "recorded" } as const;
    const purpose = { kind: "revision", action: "restored", previous: tool } as const;
    const restored = !inventory.settings.readOnly &&
      await saveTool(draft, { purpose, context: {} }, services).catch(() => undefined);
    if (restored) return `"${name}" is back as it was at revision ${good.revision}.`;
  }
  return `"${name}" was not approved, and is still pending.`;
}
