import { entryDigest } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import { checkSourcePath, UnreadableSource } from "../catalog/source_files.ts";
import { Failure } from "../errors/failure.ts";
import {
  accessClaims,
  type Claim,
  setupClaims,
  uncovered,
  watchedFiles,
} from "../permissions/claims.ts";
import {
  type Account,
  type Action,
  type Approval,
  type Mark,
  nextRevision,
} from "../permissions/ledger.ts";
import { refuseNested } from "../permissions/nested.ts";
import { checkFor } from "./advice.ts";
import type { Core } from "./core.ts";
import type { Draft } from "./drafts.ts";
import { requirePassed, runExamples } from "./examples.ts";
import type { Context, ExampleReport } from "./kiln.ts";
import { checkDeclarations, inspected, withFile, withPins } from "./prepare.ts";
import type { Held, Snapshot } from "./snapshot.ts";

export interface Saving {
  draft: Draft;
  action: Action;
  /** The tool as the draft found it. */
  over?: Held;
  context: Context;
}

export interface Saved {
  /** As this change left it, whatever another process has done since. */
  held: Held;
  examples: ExampleReport[];
}

/**
 * Checks a draft as far as it is allowed to be, and stores it as the tool's next revision. Returns
 * nothing, and changes nothing, if the tool changed meanwhile.
 */
export async function save(core: Core, saving: Saving): Promise<Saved | undefined> {
  const { draft, action, over, context } = saving;
  const snapshot = core.inventory.recheck(draft.entry.name);
  const { entry, unread, leave } = await readable(core, snapshot, draft);
  const claims = checkFor(core, draft.known, () => snapshot.claimsOf(entry));
  if (draft.known) {
    const had = [...over?.known ? over.claims : [], ...over?.account.approval?.claims ?? []];
    refuseNested(uncovered(claims, had));
  }
  const granted = [...snapshot.granted(entry, draft.known), ...leave];
  const checked = (draft.known || core.options.trustCatalog) && entry.source !== undefined &&
    uncovered(claims, granted).length === 0;
  let held = over;

  /** A file that is no longer watched is no longer protected, so the leave to follow it ends. */
  function keptFor(entry: Entry, approval?: Approval): Approval | undefined {
    const [watched] = watchedFiles(entry, core.project);
    const kept = ({ kind, value }: Claim): boolean => kind !== "source" || value === watched;
    return approval && { ...approval, claims: approval.claims.filter(kept) };
  }

  async function store(entry: Entry): Promise<boolean> {
    const digest = entryDigest(entry);
    if (digest === over?.digest && over.known === draft.known && leave.length === 0) return true;
    const trust = draft.known ? "written" : undefined;
    const after = await core.inventory.commit([{
      name: entry.name,
      expected: over?.digest,
      entry,
      account(before) {
        const revision = nextRevision(before);
        const mark: Mark = { revision, action, at: Date.now(), digest, trust, checked, unread };
        const approval = over && keptFor(entry, before.approval);
        return withLeave({ ...before, approval, marks: [...before.marks, mark] }, leave);
      },
    }]);
    held = after?.held(entry.name);
    if (held) core.log.change(action, entry.name, `revision ${held.revision}`);
    return held !== undefined;
  }

  const examples = checked
    ? await tryOut(core, entry, { claims, context, store })
    : await store(entry) && [];
  return examples ? { held: held!, examples } : undefined;
}

interface Trial {
  claims: Claim[];
  context: Context;
  /** Stores the entry that passed, and tells whether it could. */
  store(entry: Entry): Promise<boolean>;
}

/** Installs an allowed entry's packages, runs its examples, and stores it with its worker warm. */
export async function tryOut(
  core: Core,
  draft: Entry,
  { claims, context, store }: Trial,
): Promise<ExampleReport[] | undefined> {
  const { runnables } = core;
  const entry = await withPins(core, draft, context);
  const runnable = runnables.create(entry, { digest: entryDigest(entry), claims });
  let stored = false;
  try {
    const reports = await runExamples(core, runnable, context);
    requirePassed(reports);
    if (context.signal?.aborted) throw new Failure("The change was cancelled.");
    if (core.options.actor === "agent") runnables.pools.of(runnable).warm();
    stored = await store(entry);
    return stored ? reports : undefined;
  } finally {
    if (stored && core.inventory.now().held(entry.name)?.state === "ready") {
      runnables.adopt(runnable);
    } else runnables.pools.retire(runnable);
  }
}

interface Readable {
  entry: Entry;
  unread?: string;
  /** A user who names a file to watch has thereby allowed it to be read. */
  leave: Claim[];
}

/** The draft with its file read and its source inspected, as far as the agent may see them. */
async function readable(core: Core, snapshot: Snapshot, draft: Draft): Promise<Readable> {
  const { project, options } = core;
  let { entry } = draft;
  const byUser = options.actor === "user" && draft.known;
  const { source_path: path, language } = entry;
  if (path !== undefined) {
    const source_path = checkFor(core, draft.known, () => checkSourcePath(project, path, language));
    entry = { ...entry, source_path };
  }
  // Errors quote the entry, so one that is hidden from the agent is checked when it is approved.
  if (!draft.known && !options.trustCatalog) return { entry, leave: [] };
  snapshot.claimsOf(entry);
  await checkDeclarations(entry);
  const unseen = entry.source === undefined;
  try {
    if (unseen) {
      entry = await withFile(core, entry, byUser ? "all" : snapshot.granted(entry, draft.known));
    }
  } catch (error) {
    if (!(error instanceof UnreadableSource)) throw error;
    const keywords = draft.arrival?.diy && entry.language === "python" ? "keywords" : undefined;
    return {
      entry: { ...entry, call_style: entry.call_style ?? keywords },
      unread: error.path,
      leave: [],
    };
  }
  checkUnwritable(core, snapshot, entry);
  const sources = setupClaims(entry, project).filter(({ kind }) => kind === "source");
  const leave = byUser && unseen ? sources.map((claim) => ({ ...claim, imports: true })) : [];
  return { entry: await inspected(core, entry, draft.arrival), leave };
}

/** A tool that could write a watched file could change another tool's code. */
export function checkUnwritable(core: Core, snapshot: Snapshot, entry: Entry): void {
  const files = watchedFiles(entry, core.project);
  if (files.length === 0) return;
  const guard = snapshot.guard(() => files);
  const others = snapshot.all().filter((held) =>
    held.name !== entry.name && held.state === "ready"
  );
  for (const writer of [entry, ...others.map((held) => held.entry!)]) {
    try {
      accessClaims(writer, core.project, guard);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      throw new Failure(
        `The file cannot be watched while "${writer.name}" may write it. ${error.message}`,
      );
    }
  }
}

function withLeave(account: Account, leave: Claim[]): Account {
  if (leave.length === 0) return account;
  const claims = [...account.approval?.claims ?? [], ...leave];
  return { ...account, approval: { ...account.approval, claims } };
}
