import {
  fileRefusal,
  findLastDenial,
  refusalOfDenial,
} from "../../runners/diagnostics/denied_access.ts";
import type { Entry } from "../catalog/entry.ts";
import { tryStat } from "../files/stat.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { personalProject, type Project } from "../project/project.ts";
import type { Refusal } from "../sandbox/sandbox.ts";
import type { Outcome } from "../workers/outcome.ts";
import { type Advice, adviseOnRefusal, fillInTool, withAdvice } from "./advice.ts";
import type { PreparedTool } from "./prepared_tool.ts";
import { findCause } from "./refusals.ts";
import { adviseOnStaleCopy } from "./stale_copy.ts";
import { adviseOnVariables } from "./variable_advice.ts";

/** Git takes a repository that it may not read for none at all. */
const NO_REPOSITORY = /not a git repository/i;
/** A shell passes on a pattern as it is when it may not list the folder. */
const UNMATCHED = /: (?:cannot \w+ )?[‘'"]?([^\s‘'"*:]*)\*\S*: No such file or directory$/m;
const MISSING_IN_SCRATCH = /^(?=.*no such file).*toolkiln-scratch/im;
const USES_HOME = /~\/|HOME|\.home(dir)?\b/;
const SHARED_TEMP = /^(\/private)?(\/var)?\/tmp(\/[^/]+)?$/;

/**
 * Adds what toolkiln knows about an outcome that the tool could not know. Code often goes on after a
 * program that it started was refused something, so a success gets advice too.
 */
export function diagnose(ran: Outcome, tool: PreparedTool, inventory: Inventory): Outcome {
  const { refused = [], ...outcome } = ran;
  const { entry, config } = tool;
  const { project } = inventory.settings;
  const fault = "fault" in outcome ? outcome.fault : undefined;
  const output = fault ? `${fault.message}\n${outcome.logs}` : outcome.logs;
  // The words of a failed callee are about the callee's permissions, and not this tool's.
  const reported = fault?.refusal ??
    (output && fault?.type !== "ToolError" ? findPrintedRefusal(output, project) : undefined);
  const cause = findCause({ refused, reported, output, failed: Boolean(fault) }, project);
  const refusal = cause?.refusal;
  const advice = [
    cause ? adviseOnRefusal(cause, entry, inventory) : {},
    ...fault ? [adviseOnFolders(entry, output, refusal)] : [],
    ...fault
      ? adviseOnVariables(config.variables, tool.personal ? personalProject(project) : project)
      : [],
    // A personal tool was copied from a file of whichever project it was added in.
    tool.personal ? {} : adviseOnStaleCopy(entry, project),
    { text: tool.reloadProblem },
  ];
  const remedies = fault?.remedies && fillInTool(entry, fault.remedies);
  const confirmed = cause?.isUnconfirmed ? undefined : refusal;
  const explained = fault && { ...fault, ...remedies && { remedies }, refusal: confirmed };
  return advice.reduce(withAdvice, explained ? { ...outcome, fault: explained } : outcome);
}

/** Finds a refusal that only a program's own message shows. */
function findPrintedRefusal(output: string, { root }: Project): Refusal | undefined {
  const denial = findLastDenial(output);
  if (denial) return refusalOfDenial(denial, root);
  if (root && NO_REPOSITORY.test(output) && tryStat(`${root}/.git`)) {
    return { permission: "read", value: root };
  }
  const start = UNMATCHED.exec(output)?.[1];
  if (start === undefined) return undefined;
  return fileRefusal(false, start.replace(/[^/]*$/, "") || ".", root);
}

function adviseOnFolders(entry: Entry, output: string, refusal?: Refusal): Advice {
  const { source = "", permissions: { read = [], write = [], unsandboxed } = {} } = entry;
  if (refusal?.permission === "write" && SHARED_TEMP.test(refusal.value)) {
    return { text: "A temporary file needs no permission in the tool's own temp folder, $TMPDIR." };
  }
  const hasHome = unsandboxed || [...read, ...write].some((scope) => scope.startsWith("~"));
  if (hasHome || !MISSING_IN_SCRATCH.test(output) || !USES_HOME.test(source)) return {};
  return {
    text: `~ is the tool's empty temp folder. It is the user's home folder once a "read" or ` +
      `"write" permission starts with ~, such as "~/notes".`,
  };
}
