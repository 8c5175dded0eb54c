import type { Runtimes } from "../calls/runtimes.ts";
import { differIn } from "../catalog/compare.ts";
import { type Entry, FIELD_NAMES, FIELDS } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { sourceClaims } from "../inventory/entry_claims.ts";
import { withoutQuoting } from "../inventory/explain.ts";
import type { Snapshot } from "../inventory/snapshot.ts";
import type { ToolStatus, TrustSettings } from "../inventory/status.ts";
import type { Claim } from "../permissions/claims.ts";
import type { Draft } from "./draft.ts";
import { checkDeclarations, inspectSource } from "./inspect.ts";
import { UnreadableSource } from "./source/capture.ts";
import { withDeclaredPackages } from "./source/needs/packages.ts";
import { checkSourcePath } from "./source/path.ts";
import { ANY_SOURCE, readSourceFiles } from "./source/read.ts";
import { requireUnwritable } from "./source/watching.ts";

export interface InspectedDraft {
  entry: Entry;
  /** Its source has been read and inspected. If not, that waits for the user's approval. */
  inspected: boolean;
  /** It differs only in cosmetic fields from the stored entry, which passed every check. */
  unchanged?: boolean;
  /** Why its source file could not be read yet. */
  unread?: UnreadableSource;
  /** A user who names a file to watch has thereby allowed toolkiln to read it. */
  impliedGrants: Claim[];
}

interface Surroundings {
  snapshot: Snapshot;
  settings: TrustSettings;
  runtimes: Runtimes;
}

/** Reads and inspects a draft as far as the actor may see the results. It runs none of its code. */
export async function inspectDraft(
  draft: Draft,
  previous: ToolStatus | undefined,
  { snapshot, settings, runtimes }: Surroundings,
): Promise<InspectedDraft> {
  const { project, actor } = settings;
  const { trust, origin = {} } = draft;
  let { entry } = draft;
  if (draft.personal && project.shared) {
    throw new Failure('A server for other machines has no personal tools. Leave "personal" out.');
  }
  if (entry.watch && (previous?.personal ?? draft.personal)) {
    throw new Failure("A personal tool cannot watch a file, as it is used in every project.");
  }
  withoutQuoting({ name: entry.name, trust, settings }, () => {
    const { source_path: path, language } = entry;
    if (path) entry = { ...entry, source_path: checkSourcePath(project, path, language) };
    snapshot.claims(entry, []);
  });
  // The other checks quote the entry, so for an untrusted one they wait until it is approved.
  if (trust === "none") return { entry, inspected: false, impliedGrants: [] };
  await checkDeclarations(entry);

  const readByUser = entry.source === undefined && actor === "user" && trust === "recorded";
  if (entry.source === undefined) {
    const granted = readByUser ? ANY_SOURCE : snapshot.granted(entry, trust);
    try {
      entry = await readSourceFiles(entry, granted, { project, runtimes });
    } catch (error) {
      if (!(error instanceof UnreadableSource)) throw error;
      // diy-tools-mcp's Python tools take keywords. The entry will not show later that it was one.
      if (origin.diy && entry.language === "python") {
        entry = { ...entry, call_style: entry.call_style ?? "keywords" };
      }
      return { entry, inspected: false, unread: error, impliedGrants: [] };
    }
  }
  if (draft.origin && entry.source !== previous?.entry?.source) {
    entry = await withDeclaredPackages(entry, runtimes);
  }
  if (entry.dependencies !== draft.entry.dependencies) await checkDeclarations(entry);
  requireUnwritable(entry, snapshot, project);
  const impliedGrants = readByUser
    ? sourceClaims(entry, project).map((claim) => ({ ...claim, imports: true }))
    : [];
  const unchanged = previous !== undefined && previous.state !== "invalid" && previous.checked &&
    !differIn(FIELD_NAMES.filter((name) => !FIELDS[name].cosmetic), entry, previous.entry);
  if (!unchanged) entry = await inspectSource(entry, origin, runtimes);
  return { entry, inspected: true, unchanged, impliedGrants };
}
