import type { Outcome } from "../workers/outcome.ts";
import { Failure } from "../errors/failure.ts";
import type { Json } from "../json/exact.ts";
import { remedyFor } from "./advice.ts";
import type { CallContext, Core } from "./core.ts";
import { invoke } from "./invoke.ts";
import type { Context } from "./kiln.ts";
import { isStale, refresh } from "./refresh.ts";
import type { Runnable } from "./runnables.ts";
import type { Held } from "./snapshot.ts";

/** A call of a stored tool, from whichever front or tool it comes. */
export async function callTool(
  core: Core,
  name: string,
  call: CallContext & { args: Json | undefined },
): Promise<Outcome> {
  const runnable = await runnableFor(core, name, call);
  const began = performance.now();
  let ending = "not run";
  try {
    const run = (): Promise<Outcome> => invoke(core, runnable, call);
    // A call from a tool already holds its caller's place, so a full server cannot deadlock.
    const outcome = await (call.callers ? run() : core.gate.run(run, call.signal));
    ending = "fault" in outcome ? "failed" : "ok";
    if ("fault" in outcome && outcome.fault.refusal) {
      core.log.call("refused", name, outcome.fault.refusal.permission);
    }
    const problem = runnable.entry.watch && core.saves.get(name)?.problem;
    return problem ? { ...outcome, logs: `${problem}\n${outcome.logs}` } : outcome;
  } finally {
    core.log.call("called", name, `${ending}, ${Math.round(performance.now() - began)} ms`);
  }
}

/** The tool as it is on disk now, ready to run. A pending one is put to the user once. */
export async function runnableFor(core: Core, name: string, context: Context): Promise<Runnable> {
  const { inventory, runnables } = core;
  let asked = false;
  let refreshes = 0;
  // The first refresh may be one that began before this call. A file that is saved again after the
  // second is for the next call to find.
  const current = (held: Held): boolean => held.checked && (refreshes > 1 || !isStale(core, held));
  for (;;) {
    let held = inventory.held(name);
    const cached = held.state === "ready" && current(held) && runnables.cached(held);
    if (cached) return cached;
    inventory.recheck(name);
    held = inventory.held(name);
    if (held.state === "ready") {
      if (current(held)) return runnables.adopt(runnables.create(held.entry!, held));
      await refresh(core, held, context);
      refreshes++;
    } else if (held.state === "pending" && context.ask && !asked) {
      asked = true;
      await (await import("./approvals.ts")).askFor(core, name, context);
    } else {
      core.log.call("refused", name, held.state);
      throw new Failure(remedyFor(core, held));
    }
  }
}
