import type { Change } from "../../kiln/kiln.ts";
import { withRemedies } from "../remedies.ts";

/** Puts the remedies of a change, and of its examples, into words for the agent. */
export function describeChange({ remedies, ...change }: Change): Change {
  return {
    ...change,
    examples: change.examples?.map(({ remedies, ...report }) => (
      { ...report, error: withRemedies(report.error, remedies) || undefined }
    )),
    approval: withRemedies(change.approval, remedies) || undefined,
  };
}
