import { runnerFor } from "../../runners/mod.ts";
import { requirementOf } from "../../runners/python/script_metadata.ts";
import type { RunPlan } from "../../runners/runner.ts";
import type { Context } from "../authoring/approval/approvals.ts";
import { projectAsSeenBy } from "../authoring/inspect.ts";
import type { SaveServices } from "../authoring/save.ts";
import type { CallContext } from "../calls/context.ts";
import { programOf } from "../catalog/program.ts";
import { Failure } from "../errors/failure.ts";
import type { Json, JsonObject } from "../json/exact.ts";
import { checkArguments } from "../workers/arguments.ts";
import type { Outcome } from "../workers/outcome.ts";
import { type ApprovalServices, approveRun } from "./approve.ts";
import { draftRun } from "./draft.ts";
import { RecentRuns, type Run } from "./recent_runs.ts";
import { RunWorkers } from "./run_workers.ts";

/** A run has no signature to check its arguments against. */
const ANY_ARGUMENTS = { type: "object" };

/** A run that the user allows, and that has not begun. */
export interface ApprovedRun {
  id: string;
  /** Its own time limit, if it sets one. */
  timeoutMs?: number;
  /** Installs its packages and runs it. Call it once. */
  execute(context: CallContext): Promise<Outcome>;
}

/** Runs code once, as a stored tool would run, and stores none of it. */
export class Runs {
  readonly recent: RecentRuns = new RecentRuns();
  readonly #services: SaveServices & ApprovalServices;
  readonly #workers: RunWorkers;

  constructor(services: SaveServices & ApprovalServices) {
    this.#services = services;
    this.#workers = new RunWorkers(services.workers);
  }

  /** Checks what was sent, and asks the user if need be. None of the code runs yet. */
  async approve(input: JsonObject, args: Json | undefined, context: Context): Promise<ApprovedRun> {
    const { inventory, runtimes } = this.#services;
    if (inventory.settings.readOnly) {
      throw new Failure("Only stored tools run under --read-only.", { code: "not_allowed" });
    }
    const { entry, origin } = await draftRun(input, this.#services);
    const values = checkArguments(args ?? {}).value;
    // The user is not asked about code whose interpreter is missing.
    const interpreter = await runtimes.interpreterFor(entry);
    const runner = await runnerFor(entry.language);
    const plan = await runner.planRun(programOf(entry), values, {
      interpreter,
      defaulted: origin?.defaulted ?? false,
      project: projectAsSeenBy(entry, runtimes.project),
    });
    const grant = await approveRun(entry, context, this.#services);
    const run = { entry, names: Object.keys(values), grant };
    const id = this.recent.add(run);
    const execute = async (context: CallContext): Promise<Outcome> => (
      { ...await this.#execute(run, { plan, values }, context), run: id }
    );
    return { id, timeoutMs: entry.timeout_ms, execute };
  }

  async #execute(
    run: Run,
    { plan, values }: { plan: RunPlan; values: JsonObject },
    context: CallContext,
  ): Promise<Outcome> {
    const { inventory, runtimes, executor } = this.#services;
    const { claims, consent, revocations } = run.grant;
    const installed = await runtimes.packages(run.entry, context);
    if (installed) run.entry = { ...run.entry, pinned: installed.pinned };
    const source = run.entry.language === "python" ? await requirementOf(run.entry.source!) : "";
    const snapshot = inventory.snapshot();
    if (claims.length > 0 && snapshot.contents.allowed.revocations !== revocations) {
      throw new Failure("The user revoked the project's approval, so the code was not run.", {
        code: "not_allowed",
      });
    }
    const entry = { ...run.entry, call_style: plan.callStyle, input_schema: ANY_ARGUMENTS };
    using lease = plan.sent
      ? this.#workers.blank({ ...entry, source }, claims, snapshot)
      : this.#workers.own(entry, claims);
    const tool = {
      entry,
      claims,
      config: lease.config,
      program: plan.sent,
      code: () => snapshot.code(entry),
      approvedCallees: consent?.callees,
    };
    return await executor.execute(tool, values, context);
  }
}
