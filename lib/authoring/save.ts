import type { CallContext } from "../calls/context.ts";
import type { Executor } from "../calls/executor.ts";
import type { Runtimes } from "../calls/runtimes.ts";
import type { ToolWorkers } from "../calls/tool_workers.ts";
import type { Entry } from "../catalog/entry.ts";
import type { JournalStore } from "../changes/store.ts";
import { Failure } from "../errors/failure.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Action } from "../inventory/ledger.ts";
import type { Snapshot } from "../inventory/snapshot.ts";
import type { ToolStatus } from "../inventory/status.ts";
import { uncovered } from "../permissions/claims.ts";
import type { AuditLog } from "../project/audit_log.ts";
import { inspectDraft } from "./inspect_draft.ts";
import { commitCompletion, commitRevision, type Consent } from "./commit.ts";
import type { Draft } from "./draft.ts";
import { requireGrantable } from "./grantable.ts";
import { type ExampleReport, requirePassed, runExamples } from "./examples.ts";

/**
 * Why a draft is saved. Every purpose takes the same steps, and decides how the result is stored.
 */
export type Purpose =
  /** It becomes the tool's next revision. `previous` is the tool as the draft found it. */
  | { kind: "revision"; action: Action; previous?: ToolStatus }
  /** The user has just approved the stored entry. */
  | { kind: "approval"; previous: ToolStatus; consent: Consent }
  /** The stored entry is allowed but was never checked, as when it was written by hand. */
  | { kind: "completion"; previous: ToolStatus };

export interface SaveServices {
  inventory: Inventory;
  runtimes: Runtimes;
  workers: ToolWorkers;
  executor: Executor;
  journals: JournalStore;
  log: AuditLog;
}

export interface Saved {
  /** The tool as this change left it, whatever another process has done since. */
  tool: ToolStatus;
  examples: ExampleReport[];
}

/**
 * The steps of saving a tool: inspect, install, run the examples, commit. A draft that the user has
 * not yet allowed is committed as pending after the first step, and takes them all again when it is
 * approved. Returns nothing, and changes nothing, if another change to the tool landed first.
 */
export async function saveTool(
  draft: Draft,
  { purpose, context }: { purpose: Purpose; context: CallContext },
  services: SaveServices,
): Promise<Saved | undefined> {
  const { inventory, runtimes, workers } = services;
  const { settings } = inventory;
  const { previous } = purpose;
  const snapshot = inventory.freshSnapshot(draft.entry.name);

  const inspection = await inspectDraft(draft, previous, { snapshot, settings, runtimes });
  const personal = previous?.personal ?? draft.personal ?? false;
  const claims = snapshot.claims(inspection.entry, undefined, personal);

  if (purpose.kind === "revision" && draft.trust === "recorded") {
    requireGrantable(inspection.entry, { claims, previous, project: settings.project });
  }

  const commit = async (entry: Entry, complete: boolean): Promise<ToolStatus | undefined> => {
    if (purpose.kind === "revision") {
      const revision = {
        ...inspection,
        entry,
        complete,
        trust: draft.trust,
        personal: draft.personal,
      };
      return await commitRevision(revision, purpose, services);
    }
    if (inspection.unread) throw inspection.unread;
    const consent = purpose.kind === "approval" ? purpose.consent : undefined;
    return await commitCompletion(entry, { previous: purpose.previous, consent }, inventory);
  };

  const approval = previous && snapshot.approval(inspection.entry, draft.trust);
  const consent: Consent = purpose.kind === "approval" ? purpose.consent : {
    claims: [...snapshot.standing, ...approval?.claims ?? [], ...inspection.impliedGrants],
    callees: approval?.code?.callees,
  };
  if (!inspection.inspected || uncovered(claims, consent.claims).length > 0) {
    // Only what was just sent is looked up. A stored entry must not make toolkiln reach a registry.
    const wasSent = purpose.kind === "revision" && ["added", "edited"].includes(purpose.action);
    if (wasSent && inspection.inspected && !draft.imported) {
      await runtimes.checkPackages(inspection.entry, context);
    }
    const tool = purpose.kind === "approval" ? undefined : await commit(inspection.entry, false);
    return tool && { tool, examples: [] };
  }

  const installed = await runtimes.packages(inspection.entry, context);
  const entry = {
    ...inspection.entry,
    pinned: installed && (inspection.entry.pinned ?? installed.pinned),
  };

  // An install can take minutes, and a revocation meanwhile ends the consent that was read above.
  const now = inventory.snapshot();
  const revocations = (of: Snapshot): number =>
    of.revocations(entry.name) + of.contents.allowed.revocations;
  if (revocations(now) !== revocations(snapshot)) return undefined;

  // The examples get workers of their own, so that a change that fails disturbs no running tool.
  const config = workers.create(entry, claims, personal);
  let adopted = false;
  try {
    const proven = purpose.kind === "completion" ||
      (inspection.unchanged && previous?.state === "ready");
    const code = () => snapshot.code(entry);
    const trial = { entry, claims, config, code, approvedCallees: consent.callees };
    const examples = proven ? [] : await runExamples(trial, context, services);
    requirePassed(examples);
    if (context.signal?.aborted) {
      throw new Failure("The change was cancelled.", { code: "cancelled" });
    }

    // A change that the workers in use cannot notice leaves them, and their state, in place.
    const replacesWorkers = !workers.find(entry);
    if (replacesWorkers && settings.actor === "agent") workers.pools.warm(config);
    const tool = await commit(entry, true);
    adopted = tool?.state === "ready" && replacesWorkers;
    return tool && { tool, examples };
  } finally {
    if (adopted) workers.adopt(config);
    else workers.pools.retire(config);
  }
}
