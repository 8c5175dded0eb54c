import type { Claim } from "./claims.ts";

export type Action =
  | "added"
  | "edited"
  | "restored"
  | "removed"
  | "reloaded"
  | "imported"
  | "external";

/** One content that a tool has had. Reading its file or pinning its packages keeps the number. */
export interface Mark {
  revision: number;
  action: Action;
  /** Milliseconds since the epoch. */
  at: number;
  /** Absent for a removal. */
  digest?: string;
  /** toolkiln wrote it from trusted content, or the user approved it. */
  trust?: "written" | "approved";
  /** It passed every check, and lacks nothing that it needs to run. */
  checked?: boolean;
  /** The file that could not be read for it without the user's leave. */
  unread?: string;
}

export interface Approval {
  claims: Claim[];
  /** Where a claim lets secrets out, the digest of the only code that it holds for. */
  code?: string;
}

/** What the state folder knows of one tool name. The catalog, which others can edit, has none of it. */
export interface Account {
  marks: Mark[];
  approval?: Approval;
  revocations: number;
}

export const NEW_ACCOUNT: Account = { marks: [], revocations: 0 };

export function markOf(account: Account, digest: string): Mark | undefined {
  return account.marks.findLast((mark) => mark.digest === digest);
}

export function trustOf(account: Account, digest: string): Mark["trust"] {
  return account.marks.findLast((mark) => mark.digest === digest && mark.trust)?.trust;
}

export function nextRevision(account: Account): number {
  return account.marks.reduce((last, mark) => Math.max(last, mark.revision), 0) + 1;
}

/** The final content of each revision, oldest first. */
export function revisionsOf(account: Account): Mark[] {
  return [...new Map(account.marks.map((mark) => [mark.revision, mark])).values()];
}

/** The account with no approval, and with no trust that an approval gave. */
export function revoked(account: Account): Account {
  return {
    marks: account.marks.map((mark) =>
      mark.trust === "approved" ? { ...mark, trust: undefined } : mark
    ),
    revocations: account.revocations + 1,
  };
}
