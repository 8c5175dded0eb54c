import { maskingNote } from "../../secrets/masking_note.ts";
import { escapeControls } from "../../text/plain_text.ts";
import { describeFault, type Outcome } from "../../workers/outcome.ts";
import type { Flags } from "../arguments/flags.ts";
import { withRemedies } from "../remedies.ts";

/** Prints how a call ended, and returns the exit status for that. */
export function printOutcome(ended: Outcome, flags: Flags): number {
  const outcome = worded(ended);
  if (flags.json) console.log(escapeControls(jsonOf(outcome, outcome.logs)));
  else if ("fault" in outcome) {
    const { changes } = outcome;
    console.error(escapeControls(describeFault(outcome)));
    if (changes) console.error(escapeControls(JSON.stringify({ changes })));
  } else {
    if (outcome.logs) console.error(escapeControls(outcome.logs).trimEnd());
    console.log(escapeControls(jsonOf(outcome)));
  }
  if (outcome.masked) console.error(maskingNote(outcome.masked));
  return "fault" in outcome ? 1 : 0;
}

function worded(outcome: Outcome): Outcome {
  if ("json" in outcome) {
    return { ...outcome, logs: withRemedies(outcome.logs, outcome.remedies) };
  }
  const { remedies, ...fault } = outcome.fault;
  return { ...outcome, fault: { ...fault, message: withRemedies(fault.message, remedies) } };
}

/** The result stays as the tool wrote it, so that no digit is lost. */
function jsonOf(outcome: Outcome, logs = ""): string {
  const head = "fault" in outcome
    ? `"error": ${JSON.stringify(outcome.fault)}`
    : `"result": ${outcome.json.replace(/[\r\n]/g, " ")}`;
  const changes = outcome.changes ? `, "changes": ${JSON.stringify(outcome.changes)}` : "";
  return `{${head}${changes}${logs && `, "logs": ${JSON.stringify(logs)}`}}`;
}
