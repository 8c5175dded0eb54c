import type { Context } from "../authoring/approval/approvals.ts";
import type { Draft } from "../authoring/draft.ts";
import { inspectSource } from "../authoring/inspect.ts";
import { Failure } from "../errors/failure.ts";
import { canonicalJson } from "../json/digest.ts";
import type { JsonObject } from "../json/exact.ts";
import { coversTool } from "../runs/approve.ts";
import type { Run } from "../runs/recent_runs.ts";
import { planAdd } from "./add.ts";
import { type Change, type ChangeServices, changeTool } from "./change.ts";

/** Saves a run as a tool. The fields that are sent replace the run's own. */
export async function addFromRun(
  run: Run,
  { input, context }: { input: JsonObject; context: Context },
  services: ChangeServices & { reservedNames: string[] },
): Promise<Change> {
  const sent = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
  if (["source", "source_path", "code", "codePath"].some((key) => key in sent)) {
    throw new Failure(`Send either "from_run" or a source, not both.`);
  }
  const { source, language, permissions, dependencies, pinned, timeout_ms } = run.entry;
  const own = { source, language, permissions, dependencies, timeout_ms } as JsonObject;
  const plan = planAdd({ ...own, ...sent }, services.reservedNames);
  const draft = await withSchema(plan.draft(undefined), run, services);
  const { entry } = draft;
  const packages = canonicalJson([entry.language, entry.dependencies]);
  if (packages === canonicalJson([language, dependencies])) entry.pinned = pinned;

  const approvedBefore: Context["approvedBefore"] = (proposal) =>
    services.inventory.snapshot().contents.allowed.revocations === run.grant.revocations &&
    coversTool(run, proposal);
  const change = await changeTool(
    { ...plan, draft: (previous) => ({ ...plan.draft(previous), entry }) },
    { ...context, approvedBefore },
    services,
  );
  // One yes makes one tool. Otherwise the run would give back an approval that the user revoked.
  if (change.state === "ready") run.grant = { ...run.grant, consent: undefined };
  return change;
}

/** Where the source does not show its parameters, the tool takes those that the run was given. */
async function withSchema(draft: Draft, run: Run, { runtimes }: ChangeServices): Promise<Draft> {
  if (draft.entry.input_schema) return draft;
  try {
    await inspectSource(draft.entry, {}, runtimes);
    return draft;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const properties = Object.fromEntries(run.names.map((name) => [name, {}]));
    return { ...draft, entry: { ...draft.entry, input_schema: { type: "object", properties } } };
  }
}
