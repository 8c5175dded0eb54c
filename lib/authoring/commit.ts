import { differIn, differInSource } from "../catalog/compare.ts";
import type { Entry } from "../catalog/entry.ts";
import { entryDigest } from "../catalog/stored.ts";
import { withApproval } from "../inventory/approvals.ts";
import { type CodeBinding, codeDigests } from "../inventory/binding.ts";
import { watchedFiles } from "../inventory/entry_claims.ts";
import type { Inventory } from "../inventory/inventory.ts";
import {
  type Action,
  type Approval,
  findRevision,
  recordedTrust,
  type ToolRecord,
  withoutApprovals,
  withRevision,
} from "../inventory/ledger.ts";
import type { ToolStatus } from "../inventory/status.ts";
import { bindsCode, type Claim } from "../permissions/claims.ts";
import type { AuditLog } from "../project/audit_log.ts";
import type { InspectedDraft } from "./inspect_draft.ts";
import type { Draft } from "./draft.ts";

/** What the user has agreed to for a draft. */
export interface Consent {
  claims: Claim[];
  /** The code of its callees, where the agreement is bound to code. */
  callees?: CodeBinding["callees"];
}

/** Stores a draft as the tool's next revision. It is `complete` if it has taken every step. */
export async function commitRevision(
  draft: InspectedDraft & Pick<Draft, "trust" | "personal"> & { complete: boolean },
  { action, previous }: { action: Action; previous?: ToolStatus },
  { inventory, log }: { inventory: Inventory; log: AuditLog },
): Promise<ToolStatus | undefined> {
  const { entry, impliedGrants, complete: checked } = draft;
  const { name } = entry;
  const digest = entryDigest(entry);
  const same = digest === previous?.digest && previous.trust === draft.trust;
  if (same && impliedGrants.length === 0) return previous;

  // A file that is no longer watched is no longer protected, so the approval to follow it ends.
  const { project } = inventory.settings;
  const [watched] = watchedFiles(entry, project);
  const [watchedBefore = watched] = previous?.entry ? watchedFiles(previous.entry, project) : [];
  const lasts = ({ kind, value }: Claim): boolean => kind !== "source" || value === watched;
  const record = (stored: ToolRecord): ToolRecord => {
    const before = previous ? stored : withoutApprovals(stored);
    const claims = [...before.approval?.claims.filter(lasts) ?? [], ...impliedGrants];
    const approval = before.approval || claims.length > 0
      ? { ...before.approval, claims }
      : undefined;
    const stoppedWatching = before.stoppedWatching || watchedBefore !== watched || undefined;
    const trust = draft.trust === "recorded" ? "written" : undefined;
    const revision = { action, digest, trust, checked, unread: draft.unread?.path } as const;
    return withRevision({ ...before, approval, stoppedWatching }, revision);
  };
  const personal = previous?.personal ?? draft.personal ?? false;
  const after = await inventory.commit([{
    name,
    personal,
    expected: previous?.digest,
    entry,
    record,
  }]);
  const tool = after?.status(name);
  if (tool) log.change(action, name, `revision ${tool.revision}`);
  return tool;
}

/**
 * Records that the stored entry has been checked and filled in, with the user's consent if they have
 * just given it. What every machine would work out alike stays in memory, so that Git shows no change.
 */
export async function commitCompletion(
  entry: Entry,
  { previous, consent }: { previous: ToolStatus; consent?: Consent },
  inventory: Inventory,
): Promise<ToolStatus | undefined> {
  const { name } = previous;
  const { project, readOnly } = inventory.settings;
  const stored = inventory.snapshot().contents.entries.get(name)?.entry;
  if (!stored) return undefined;
  // `--trust-catalog` trusts an entry for one run, which is too little to write it back.
  const mayWrite = !readOnly && (previous.trust === "recorded" || consent !== undefined);
  const written = mayWrite && isWorthWriting(entry, stored) ? entry : undefined;
  const digest = written ? entryDigest(written) : previous.digest;
  const checked = digest === entryDigest(entry);

  const record = (before: ToolRecord): ToolRecord => {
    const trust = recordedTrust(before, previous.digest) ?? "approved";
    // Reading a file that has changed makes a new revision. Anything else completes the current one.
    const reloaded = written && stored.source !== undefined && differInSource(written, stored);
    const current = reloaded ? undefined : findRevision(before, previous.digest);
    const revision = { action: "reloaded", ...current, digest, trust, checked } as const;
    const completed = withRevision(before, { ...revision, unread: undefined });
    if (!consent) return completed;
    const approval = approvalFor(entry, written ?? stored, consent);
    return withApproval(completed, approval, previous.personal ? project.root : undefined);
  };
  const changesLedger = written !== undefined || consent !== undefined;
  const { revocations } = previous.record;
  const update = { name, expected: previous.digest, revocations, entry: written, record };
  if (changesLedger && !await inventory.commit([update])) return undefined;
  if (!changesLedger || !checked) inventory.completeInMemory(previous.digest, entry);
  return inventory.snapshot().status(name);
}

/** An inferred field that the catalog leaves out is not worth a change that Git would show. */
function isWorthWriting(entry: Entry, stored: Entry): boolean {
  return differIn(["source", "files", "pinned"], entry, stored) ||
    (stored.input_schema !== undefined && differIn(["input_schema"], entry, stored));
}

function approvalFor(
  entry: Entry,
  stored: Entry,
  { claims: asked, callees = [] }: Consent,
): Approval {
  // A copied file is read once. An approval to read it again would outlive the text that was shown.
  const claims = asked.flatMap((claim) =>
    claim.kind !== "source" ? claim : entry.watch ? { ...claim, imports: true } : []
  );
  return {
    claims,
    code: bindsCode(claims) ? { own: codeDigests(entry, stored), callees } : undefined,
  };
}
