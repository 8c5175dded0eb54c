import type { Refresher } from "../authoring/refresher.ts";
import type { Entry } from "../catalog/entry.ts";
import { whyNotReady } from "../inventory/explain.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { findRevision } from "../inventory/ledger.ts";
import type { Snapshot } from "../inventory/snapshot.ts";
import { maySee, type ToolStatus } from "../inventory/status.ts";

export type State = ToolStatus["state"];

/** A tool as a front may show it. */
export interface Tool {
  name: string;
  state: State;
  revision: number;
  /** When toolkiln last changed it here, in milliseconds since the epoch, or 0 if it never did. */
  changedAt: number;
  trusted: boolean;
  /** It comes from the personal catalog, and is offered beside the project's own tools. */
  personal: boolean;
  /** An invalid tool shows no entry, and an untrusted one shows none to an agent. */
  entry?: Entry;
  /** Why it is invalid, what it waits for, or why its watched file was not reloaded. */
  problem?: string;
}

interface Sources {
  inventory: Inventory;
  refresher: Refresher;
}

const lists = new WeakMap<Snapshot, Tool[]>();

export function listTools(sources: Sources): Tool[] {
  return lists.getOrInsertComputed(
    sources.inventory.snapshot(),
    (snapshot) => snapshot.all().map((tool) => describeTool(tool, sources)),
  );
}

export function describeTool(tool: ToolStatus, { inventory, refresher }: Sources): Tool {
  const { name, state, revision, trust } = tool;
  return {
    name,
    state,
    revision,
    trusted: trust !== "none",
    personal: tool.personal,
    changedAt: findRevision(tool.record, tool.digest)?.at ?? 0,
    entry: state !== "invalid" && maySee(trust, inventory.settings) ? tool.entry : undefined,
    problem: tool.state === "ready" ? refresher.reloadProblem(tool) : whyNotReady(tool, inventory),
  };
}
