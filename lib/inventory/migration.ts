import type { Entry } from "../catalog/entry.ts";
import { attempt, Failure } from "../errors/failure.ts";
import { digestOf } from "../json/digest.ts";
import type { Claim } from "../permissions/claims.ts";
import { type CodeBinding, codeDigests } from "./binding.ts";
import { findCallees } from "./callees.ts";
import type { History } from "./history.ts";
import type { RevisionRecord, ToolRecord } from "./ledger.ts";

export const LEDGER_VERSION = 2;

/** Version 1 bound an approval to one digest, which left out the schemas and the callees. */
interface RecordV1 {
  marks: RevisionRecord[];
  approval?: { claims: Claim[]; code?: string };
  revocations: number;
}

type Rows = ReadonlyMap<string, ToolRecord | RecordV1>;

/**
 * Reads the records of version 1 as today's. The next change stores them. An old approval is bound
 * to the entries that it allowed when the ledger was last written, so it keeps working for those.
 */
export function migrateLedger(rows: Rows, history: History): ReadonlyMap<string, ToolRecord> {
  if (!rows.values().some((row) => "marks" in row)) return rows as Map<string, ToolRecord>;

  /** Returns the tool's trusted entries, newest first. */
  function* trustedEntries(name: string): Generator<Entry> {
    const row = rows.get(name);
    const revisions = !row ? [] : "marks" in row ? row.marks : row.revisions;
    for (const { digest, trust } of revisions.toReversed()) {
      const entry = digest && trust && attempt(() => history.entry(digest));
      if (entry && !(entry instanceof Failure)) yield entry;
    }
  }

  function bind(name: string, digest: string): CodeBinding {
    const entry = trustedEntries(name).find((entry) => codeDigestV1(entry) === digest);
    // No entry has empty digests, so the tool asks again.
    if (!entry) return { own: {}, callees: [] };
    const callees = findCallees(entry, (callee) => trustedEntries(callee).find(Boolean));
    return {
      own: codeDigests(entry),
      callees: callees.map((callee) => [callee.name, codeDigests(callee)]),
    };
  }

  return new Map(
    rows.entries().map(([name, row]): [string, ToolRecord] => {
      if (!("marks" in row)) return [name, row];
      const { claims, code } = row.approval ?? {};
      const approval = claims && { claims, code: code === undefined ? code : bind(name, code) };
      return [name, { revisions: row.marks, approval, revocations: row.revocations }];
    }),
  );
}

function codeDigestV1(entry: Entry): string {
  const { language, source, files, entry_point = "main", dependencies, pinned } = entry;
  const script = entry.call_style === "script";
  return digestOf({ language, source, files, entry_point, script, dependencies, pinned });
}
