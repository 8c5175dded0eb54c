import type { Fault, Progress } from "../../runners/wire.ts";
import { Failure } from "../errors/failure.ts";
import type { Remedy } from "../errors/remedy.ts";
import { LIMITS } from "../product/limits.ts";
import type { Mask } from "../secrets/mask.ts";
import { tailOf } from "../text/clip.ts";
import type { Outcome } from "./outcome.ts";

/*
 * Workers hand back what a tool said unmasked, because values pass between tools as they are. The
 * outermost call puts all that leaves the server through these functions, which mask and then cut.
 */

const TYPE_BYTES = 200;
const LINE_BYTES = 1_000;

export function maskOutcome(outcome: Outcome, mask: Mask): Outcome {
  const logs = mask.excerpt(outcome.logs, LIMITS.logBytes);
  const shown: Outcome = "fault" in outcome
    ? { ...outcome, fault: maskFault(outcome.fault, mask), logs }
    : { ...outcome, json: mask.json(outcome.json), logs };
  if ("json" in shown && shown.remedies) shown.remedies = maskRemedies(shown.remedies, mask);
  // A tool chooses the names of its files.
  if (shown.changes) shown.changes = JSON.parse(mask.json(JSON.stringify(shown.changes)));
  const masked = mask.found;
  return masked.length > 0 ? { ...shown, masked } : shown;
}

export function maskProgress(progress: Progress, mask: Mask): Progress {
  const { message } = progress;
  return { ...progress, message: message && mask.excerpt(message, LINE_BYTES) };
}

/** Masks the latest output of a call that may still be running. */
export function maskLatestOutput(streams: string[], mask: Mask): string {
  const bytes = LIMITS.logBytes / Math.max(1, streams.filter(Boolean).length);
  return streams.map((text) => {
    // A line that is not finished may end in the first few characters of a credential.
    const finished = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
    return tailOf(mask.excerpt(mask.empty ? text : text.slice(0, finished), Infinity), bytes);
  }).join("");
}

/** Masks what a call threw, such as the output of a process that could not start. */
export function maskError(error: unknown, mask: Mask): unknown {
  if (!(error instanceof Error)) return error;
  // The error is changed in place so that it keeps its class. It has room for a message and logs.
  error.message = mask.excerpt(error.message, 3 * LIMITS.logBytes);
  error.stack &&= mask.text(error.stack);
  if (error instanceof Failure) {
    error.remedies.splice(0, Infinity, ...maskRemedies(error.remedies, mask));
  }
  return error;
}

function maskFault({ type, message, traceback, refusal, remedies }: Fault, mask: Mask): Fault {
  return {
    type: mask.excerpt(type, TYPE_BYTES),
    message: mask.excerpt(message, LIMITS.logBytes),
    ...(traceback && { traceback: mask.excerpt(traceback, LIMITS.logBytes) }),
    ...(refusal && { refusal: { ...refusal, value: mask.excerpt(refusal.value, LINE_BYTES) } }),
    ...(remedies && { remedies: maskRemedies(remedies, mask) }),
  };
}

/** Only these two remedies hold words that a tool chose. */
function maskRemedies(remedies: Remedy[], mask: Mask): Remedy[] {
  const masked = <T>(value: T): T => JSON.parse(mask.json(JSON.stringify(value)));
  return remedies.map((remedy) => {
    if (remedy.action === "grant") return { ...remedy, permissions: masked(remedy.permissions) };
    if (remedy.action !== "add_dependency") return remedy;
    return { ...remedy, dependencies: masked(remedy.dependencies) };
  });
}
