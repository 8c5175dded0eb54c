import { Failure } from "../errors/failure.ts";
import type { Remedy } from "../errors/remedy.ts";
import { flagsFor } from "../permissions/standing.ts";
import { describeClaims } from "../permissions/wording.ts";
import { commandFor } from "../project/commands.ts";
import { shellJoin } from "../text/shell_join.ts";
import type { Inventory } from "./inventory.ts";
import {
  type InvalidTool,
  maySee,
  type PendingTool,
  type ToolStatus,
  type TrustSettings,
} from "./status.ts";

/** Why a tool is not ready, in a sentence. The words of an untrusted entry do not reach the agent. */
export function whyNotReady(tool: InvalidTool | PendingTool, inventory: Inventory): string {
  const { settings } = inventory;
  if (tool.state === "invalid") {
    if (!tool.entry || maySee(tool.trust, settings)) return tool.problem;
    return "It declares a scope that cannot be granted. `toolkiln doctor` tells the user which.";
  }
  if (tool.trust === "none") {
    return "toolkiln did not write this entry here: it was cloned, imported or edited by hand.";
  }
  const asks = `It asks to ${describeClaims(tool.missing, settings.project).join("; ")}.`;
  const snapshot = inventory.snapshot();
  const [last] = snapshot.approvals(tool.name);
  const changed = last ? snapshot.changedSince(last, tool.entry) : [];
  if (changed.length === 0) return asks;
  return `${asks} Its last approval was for other code of "${changed.join('", "')}".`;
}

export const DECLINED =
  "The user declined this, and is not asked again for the same request. Do not " +
  "work round their answer: ask for less, or ask them what they would like.";

/** The failure of a call to a tool that is not ready. */
export function notReady(
  tool: InvalidTool | PendingTool,
  inventory: Inventory,
  { declined = false }: { declined?: boolean } = {},
): Failure {
  const { name } = tool;
  const { settings } = inventory;
  const why = whyNotReady(tool, inventory);
  const [message, remedy]: [string, Remedy] = tool.state === "invalid"
    ? [`"${name}" is invalid. ${why}\nIt can be repaired in ${inventory.catalogOf(tool)}.`, {
      action: "replace_entry",
      tool: name,
    }]
    : [
      `"${name}" is pending, and runs no code until the user approves it. ${why}`,
      approvalRemedy(tool, settings),
    ];
  const text = declined ? `${message}\n${DECLINED}` : message;
  return new Failure(text, { code: "not_allowed", remedies: [remedy] });
}

/** Runs a check whose failure may quote an entry, and hides that from an actor who may not see it. */
export function withoutQuoting<T>(
  { name, trust, settings }: Pick<ToolStatus, "name" | "trust"> & { settings: TrustSettings },
  check: () => T,
): T {
  try {
    return check();
  } catch (error) {
    if (maySee(trust, settings) || !(error instanceof Failure)) throw error;
    throw new Failure(
      "The entry names a scope or a file that cannot be granted, and is hidden as it is not " +
        "trusted. `toolkiln approve` tells the user which.",
      { code: "not_allowed", remedies: [{ action: "replace_entry", tool: name }] },
    );
  }
}

function approvalRemedy({ name, trust, missing }: PendingTool, settings: TrustSettings): Remedy {
  const { project, interpreters, noPersist } = settings;
  const flags = [
    ...trust === "none" ? ["--trust-catalog"] : [],
    ...maySee(trust, settings) ? flagsFor(missing, project) : [],
  ];
  const chosen = Object.entries(interpreters).filter(([, path]) => path)
    .map(([language, path]) => `--${language}=${path}`);
  // Another process cannot see the tools of a server that keeps them in memory.
  const command = noPersist ? undefined : commandFor(project, ["approve", ...chosen], name);
  return { action: "approve", tool: name, command, flags: shellJoin(flags) };
}
