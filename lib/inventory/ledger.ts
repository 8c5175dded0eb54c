import type { Claim } from "../permissions/claims.ts";
import type { CodeBinding } from "./binding.ts";

// The ledger is the part of the state folder that records each tool's revisions, which of them are
// trusted, and what the user approved. None of this is in the catalog, which others can edit.

export type Action =
  | "added"
  | "edited"
  | "restored"
  | "removed"
  | "reloaded"
  | "imported"
  | "external";

/** One entry that a tool has had. Reading its file or pinning its packages keeps the number. */
export interface RevisionRecord {
  revision: number;
  action: Action;
  /** The time, in milliseconds since the epoch. */
  at: number;
  /** The entry's digest. A removal has none. */
  digest?: string;
  /** toolkiln wrote the entry from trusted content, or the user approved it. */
  trust?: "written" | "approved";
  /** The entry passed every check, and lacks nothing that it needs to run. */
  checked?: boolean;
  /** The source file that toolkiln may not read for the entry until the user approves. */
  unread?: string;
}

export interface Approval {
  claims: Claim[];
  /** Present when a claim binds code. The approval then holds only for this code. */
  code?: CodeBinding;
}

/** All that the ledger knows about one tool name. */
export interface ToolRecord {
  revisions: RevisionRecord[];
  approval?: Approval;
  /** For a personal tool, the approvals that reach into a project, each with that project's root. */
  approvalsByProject?: [root: string, approval: Approval][];
  /** An edit stopped watching a file, so no approval from the main checkout may follow it again. */
  stoppedWatching?: boolean;
  /** How often the user has revoked it. A running server notices a revocation by this count. */
  revocations: number;
}

export const NEW_RECORD: ToolRecord = { revisions: [], revocations: 0 };

export function findRevision(record: ToolRecord, digest: string): RevisionRecord | undefined {
  return record.revisions.findLast((revision) => revision.digest === digest);
}

export function recordedTrust(record: ToolRecord, digest: string): RevisionRecord["trust"] {
  return record.revisions.findLast((revision) => revision.digest === digest && revision.trust)
    ?.trust;
}

export function nextRevisionNumber(record: ToolRecord): number {
  return record.revisions.reduce((last, { revision }) => Math.max(last, revision), 0) + 1;
}

/** The last state of each numbered revision, oldest first. */
export function finalRevisions(record: ToolRecord): RevisionRecord[] {
  return [...new Map(record.revisions.map((item) => [item.revision, item])).values()];
}

/** Adds a revision. It gets the next number and the present time, unless it brings its own. */
export function withRevision(
  record: ToolRecord,
  revision: Partial<RevisionRecord> & { action: Action },
): ToolRecord {
  const added = { revision: nextRevisionNumber(record), at: Date.now(), ...revision };
  return { ...record, revisions: [...record.revisions, added] };
}

export function withoutApprovals(record: ToolRecord): ToolRecord {
  return { ...record, approval: undefined, approvalsByProject: undefined };
}

/** Drops the approvals, and the trust that approvals gave to entries from elsewhere. */
export function withRevocation(record: ToolRecord): ToolRecord {
  return {
    revisions: record.revisions.map((revision) =>
      revision.trust === "approved" ? { ...revision, trust: undefined } : revision
    ),
    revocations: record.revocations + 1,
  };
}
