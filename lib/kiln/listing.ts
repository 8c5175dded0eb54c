import { markOf } from "../permissions/ledger.ts";
import { whyNotReady } from "./advice.ts";
import type { Core } from "./core.ts";
import type { Tool } from "./kiln.ts";
import type { Held, Snapshot } from "./snapshot.ts";

const listings = new WeakMap<Snapshot, Tool[]>();

/** A tool as a front may show it. */
export function toolOf(core: Core, held: Held): Tool {
  const { name, state, revision, trusted, entry } = held;
  const visible = trusted || core.options.actor === "user";
  return {
    name,
    state,
    revision,
    trusted,
    changedAt: markOf(held.account, held.digest)?.at ?? 0,
    entry: visible && state !== "invalid" ? entry : undefined,
    problem: whyNotReady(core, held) ?? (entry?.watch ? core.saves.get(name)?.problem : undefined),
  };
}

export function toolsOf(core: Core, snapshot: Snapshot): Tool[] {
  let tools = listings.get(snapshot);
  if (!tools) listings.set(snapshot, tools = snapshot.all().map((held) => toolOf(core, held)));
  return tools;
}
