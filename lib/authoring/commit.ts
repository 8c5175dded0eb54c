import type { Entry, FieldName } from "../catalog/entry.ts";
import { entryDigest } from "../catalog/stored.ts";
import { type CodeBinding, codeDigests } from "../inventory/binding.ts";
import { watchedFiles } from "../inventory/entry_claims.ts";
import type { Inventory } from "../inventory/inventory.ts";
import {
  type Action,
  type Approval,
  findRevision,
  recordedTrust,
  type ToolRecord,
  withRevision,
} from "../inventory/ledger.ts";
import type { ToolStatus } from "../inventory/status.ts";
import { canonicalJson } from "../json/digest.ts";
import { bindsCode, type Claim } from "../permissions/claims.ts";
import type { AuditLog } from "../project/audit_log.ts";
import type { CheckedDraft } from "./check_draft.ts";

/** What the user has agreed to for a draft. */
export interface Consent {
  claims: Claim[];
  /** The code of its callees, where the agreement is bound to code. */
  callees?: CodeBinding["callees"];
}

/** Stores a draft as the tool's next revision. It is `complete` if it has taken every step. */
export async function commitRevision(
  draft: CheckedDraft & { complete: boolean; trust: ToolStatus["trust"] },
  { action, previous }: { action: Action; previous?: ToolStatus },
  { inventory, log }: { inventory: Inventory; log: AuditLog },
): Promise<ToolStatus | undefined> {
  const { entry, impliedGrants, complete: checked } = draft;
  const { name } = entry;
  const digest = entryDigest(entry);
  const same = digest === previous?.digest && previous.trust === draft.trust;
  if (same && impliedGrants.length === 0) return previous;

  // A file that is no longer watched is no longer protected, so the approval to follow it ends.
  const [watched] = watchedFiles(entry, inventory.settings.project);
  const lasts = ({ kind, value }: Claim): boolean => kind !== "source" || value === watched;
  const record = (before: ToolRecord): ToolRecord => {
    const kept = previous && before.approval;
    const claims = [...kept?.claims.filter(lasts) ?? [], ...impliedGrants];
    const approval = kept || claims.length > 0 ? { ...kept, claims } : undefined;
    const trust = draft.trust === "recorded" ? "written" : undefined;
    const unread = draft.unread?.path;
    return withRevision({ ...before, approval }, { action, digest, trust, checked, unread });
  };
  const after = await inventory.commit([{ name, expected: previous?.digest, entry, record }]);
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
  const stored = inventory.snapshot().contents.entries.get(name)?.entry;
  if (!stored) return undefined;
  const differs = (field: FieldName): boolean =>
    canonicalJson(entry[field]) !== canonicalJson(stored[field]);
  const codeDiffers = differs("source") || differs("files");
  const worthWriting = codeDiffers || differs("pinned") ||
    (stored.input_schema !== undefined && differs("input_schema"));
  const writes = worthWriting && !inventory.settings.readOnly &&
    (previous.trust === "recorded" || consent !== undefined);
  const digest = writes ? entryDigest(entry) : previous.digest;
  const checked = digest === entryDigest(entry);

  const record = (before: ToolRecord): ToolRecord => {
    const trust = recordedTrust(before, previous.digest) ?? "approved";
    // Reading a file that has changed makes a new revision. Anything else completes the current one.
    const reloaded = writes && codeDiffers && stored.source !== undefined;
    const current = reloaded ? undefined : findRevision(before, previous.digest);
    const revision = { action: "reloaded", ...current, digest, trust, checked } as const;
    const approval = consent
      ? approvalFor(entry, writes ? entry : stored, consent)
      : before.approval;
    return withRevision({ ...before, approval }, { ...revision, unread: undefined });
  };
  const recorded = writes || consent !== undefined;
  const update = { name, expected: previous.digest, entry: writes ? entry : undefined, record };
  if (recorded && !await inventory.commit([update])) return undefined;
  if (!recorded || !checked) inventory.completeInMemory(previous.digest, entry);
  return inventory.snapshot().status(name);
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
