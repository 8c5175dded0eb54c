import type { Entry } from "../catalog/entry.ts";
import { Failure } from "../errors/failure.ts";
import { claimFor, uncovered } from "../permissions/claims.ts";
import { scopeFor } from "../project/paths.ts";
import { claimsInWords } from "../permissions/plain_words.ts";
import { flagsFor } from "../permissions/standing.ts";
import type { Refusal } from "../sandbox/sandbox.ts";
import { shellJoin } from "../text/shell_join.ts";
import type { Core } from "./core.ts";
import { commandFor } from "../project/commands.ts";
import type { Held } from "./snapshot.ts";

/** Why a tool is not ready, in a sentence. An untrusted entry's words do not reach the agent. */
export function whyNotReady(core: Core, held: Held): string | undefined {
  if (held.state === "ready") return undefined;
  const hidden = !held.trusted && core.options.actor === "agent";
  if (held.state === "invalid") {
    if (!hidden || !held.entry) return held.problem;
    return "It declares a scope that cannot be granted. `toolkiln doctor` tells the user which.";
  }
  if (!held.trusted) {
    return "toolkiln did not write this entry here: it was cloned, imported or edited by hand.";
  }
  return `It asks to ${claimsInWords(held.missing, core.project).join("; ")}.`;
}

/** Runs a check whose error may quote an entry, which the agent may not see unless it is trusted. */
export function checkFor<T>({ options }: Core, known: boolean, check: () => T): T {
  try {
    return check();
  } catch (error) {
    const visible = known || options.trustCatalog || options.actor === "user";
    if (visible || !(error instanceof Failure)) throw error;
    throw new Failure(
      "The entry names a scope or a file that cannot be granted, and is hidden as it is not " +
        "trusted. `toolkiln approve` tells the user which. To replace it, send edit_tool a " +
        "description and a source.",
    );
  }
}

/** What stands between a tool and its next call, and what to do about it. */
export function remedyFor(core: Core, held: Held): string {
  const { project, options } = core;
  const why = whyNotReady(core, held);
  if (held.state === "invalid") {
    return `"${held.name}" is invalid. ${why}\nRepair it in ${project.catalog}, replace it with ` +
      `edit_tool, or remove it.`;
  }
  const lines = [`"${held.name}" is pending, and runs no code until the user approves it. ${why}`];
  if (!options.noPersist) {
    lines.push(
      "The user can approve it by running this in a terminal:",
      `  ${approveCommand(core, held.name)}`,
    );
  }
  const flags = held.trusted ? [] : ["--trust-catalog"];
  if (held.trusted || options.actor === "user") flags.push(...flagsFor(held.missing, project));
  lines.push(`These flags, given to toolkiln when it starts, would cover it: ${shellJoin(flags)}`);
  return lines.join("\n");
}

function approveCommand({ project, options }: Core, name: string): string {
  const chosen = Object.entries(options.interpreters).filter(([, path]) => path);
  return commandFor(project, [
    "approve",
    ...chosen.map(([language, path]) => `--${language}=${path}`),
  ], name);
}

/** What to add to an error that a refusal caused: the permission, and the call that asks for it. */
export function refusalAdvice(core: Core, entry: Entry, { permission, value }: Refusal): string {
  const { project, inventory } = core;
  const { name, permissions: declared = {} } = entry;
  if (declared.unsandboxed && permission !== "tools" && permission !== "env") return "";
  try {
    const scope = permission === "read" || permission === "write"
      ? scopeFor(value, project)
      : value;
    const permissions = { ...declared, [permission]: [...declared[permission] ?? [], scope] };
    const snapshot = inventory.now();
    if (permission !== "tools") {
      // The tool has this permission, so something else refused it, such as the file's own mode.
      const own = snapshot.claimsOf(entry).filter(({ via }) => !via);
      if (uncovered([claimFor(permission, scope, project)], own).length === 0) return "";
    }
    snapshot.claimsOf({ ...entry, permissions });
    return `\nThe tool has no "${permission}" permission for ${JSON.stringify(scope)}. To ask ` +
      `the user for it, call edit_tool with ${JSON.stringify({ name, permissions })}`;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return `\nThe tool has no "${permission}" permission for that, and cannot be given it. ` +
      error.message;
  }
}
