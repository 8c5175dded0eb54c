import {
  fileRefusal,
  lastComplaint,
  refusalOfProgram,
} from "../../runners/diagnostics/denied_access.ts";
import type { Outcome } from "../workers/outcome.ts";
import type { Entry } from "../catalog/entry.ts";
import type { Refusal } from "../sandbox/sandbox.ts";
import { tryStat } from "../files/stat.ts";
import { refusalAdvice } from "./advice.ts";
import type { Core } from "./core.ts";
import { commandFor } from "../project/commands.ts";
import type { Runnable } from "./runnables.ts";

/** Git takes a repository that it may not read for none at all. */
const NO_REPOSITORY = /not a git repository/i;
/** A shell passes on a pattern as it is when it may not list the folder. */
const UNMATCHED = /: (?:cannot \w+ )?[‘'"]?([^\s‘'"*:]*)\*\S*: No such file or directory$/m;
const MISSING_IN_SCRATCH = /^(?=.*no such file).*toolkiln-scratch/im;
const USES_HOME = /~\/|HOME|\.home(dir)?\b/;
const SHARED_TEMP = /^(\/private)?(\/var)?\/tmp(\/[^/]+)?$/;

/**
 * Adds what the sandbox had to do with an outcome, and what to do about it. Code often goes on after
 * a program of its own was refused, so a success gets the advice too, in its logs.
 */
export function diagnosed(core: Core, runnable: Runnable, outcome: Outcome): Outcome {
  const { entry } = runnable;
  if (!("fault" in outcome)) {
    const refusal = outcome.logs && printedRefusal(core, outcome.logs);
    const advice = refusal && refusalAdvice(core, entry, refusal);
    return advice ? { ...outcome, logs: `${outcome.logs.trimEnd()}${advice}\n` } : outcome;
  }
  const { fault, logs } = outcome;
  const said = `${fault.message}\n${logs}`;
  // The printed words of a tool that this one called are about that tool's permissions.
  const refusal = fault.refusal ??
    (fault.type === "ToolError" ? undefined : printedRefusal(core, said));
  const message = fault.message + (refusal ? refusalAdvice(core, entry, refusal) : "") +
    folderAdvice(entry, said, refusal) + secretAdvice(core, runnable);
  return { fault: { ...fault, message }, logs };
}

/** A refusal that only a program's words show. */
function printedRefusal({ project: { root } }: Core, said: string): Refusal | undefined {
  const complaint = lastComplaint(said);
  if (complaint) return refusalOfProgram(complaint, root);
  if (root && NO_REPOSITORY.test(said) && tryStat(`${root}/.git`)) {
    return { permission: "read", value: root };
  }
  const start = UNMATCHED.exec(said)?.[1];
  if (start === undefined) return undefined;
  return fileRefusal(false, start.replace(/[^/]*$/, "") || ".", root);
}

function folderAdvice(
  { source = "", permissions }: Entry,
  said: string,
  refusal?: Refusal,
): string {
  if (refusal?.permission === "write" && SHARED_TEMP.test(refusal.value)) {
    return "\nA temporary file needs no permission in the tool's own temp folder, $TMPDIR.";
  }
  const scopes = [...permissions?.read ?? [], ...permissions?.write ?? []];
  const hasHome = permissions?.unsandboxed || scopes.some((scope) => scope.startsWith("~"));
  if (hasHome || !MISSING_IN_SCRATCH.test(said) || !USES_HOME.test(source)) return "";
  return `\n~ is the tool's empty temp folder. It is the user's home folder once a "read" or ` +
    `"write" permission starts with ~, such as "~/notes".`;
}

function secretAdvice({ project }: Core, { unset }: Runnable): string {
  return unset.map((name) =>
    `\n${name} is declared but has no value. The user can set it by running this in a terminal:\n` +
    `  ${commandFor(project, ["secret set"], name)}`
  ).join("");
}
