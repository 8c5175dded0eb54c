import type { Entry } from "../catalog/entry.ts";
import { attempt, Failure } from "../errors/failure.ts";
import type { Remedy } from "../errors/remedy.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { covers, parseClaim } from "../permissions/claims.ts";
import { KINDS } from "../permissions/kinds.ts";
import type { Outcome } from "../workers/outcome.ts";
import type { Cause } from "./refusals.ts";

/** What toolkiln adds to a tool's own outcome: an explanation, and the steps that would help. */
export interface Advice {
  text?: string;
  remedies?: Remedy[];
}

/** Adds advice to the message of a fault, or to the logs of a success. */
export function withAdvice(outcome: Outcome, { text, remedies = [] }: Advice): Outcome {
  if (!text && remedies.length === 0) return outcome;
  const append = (before: string): string => [before.trimEnd(), text].filter(Boolean).join("\n");
  if (!("fault" in outcome)) {
    const logs = text ? `${append(outcome.logs)}\n` : outcome.logs;
    return { ...outcome, logs, remedies: [...outcome.remedies ?? [], ...remedies] };
  }
  const { message, remedies: earlier = [] } = outcome.fault;
  const fault = { ...outcome.fault, message: append(message), remedies: [...earlier, ...remedies] };
  return { ...outcome, fault };
}

/** Completes the remedies of code that knew neither the tool's name nor its other permissions. */
export function fillInTool({ name, permissions }: Entry, remedies: Remedy[]): Remedy[] {
  return remedies.map((remedy) => {
    if (remedy.action === "set_secret" || remedy.tool !== undefined) return remedy;
    if (remedy.action !== "grant") return { ...remedy, tool: name };
    return { ...remedy, tool: name, permissions: { ...permissions, ...remedy.permissions } };
  });
}

/** Names the permission that a refused access needs, or says why it cannot be given. */
export function adviseOnRefusal(
  { refusal: { permission, value }, isUnconfirmed }: Cause,
  entry: Entry,
  inventory: Inventory,
): Advice {
  const { name, permissions: declared = {} } = entry;
  // The sandbox refuses an unsandboxed tool nothing, but toolkiln still limits these two kinds.
  if (declared.unsandboxed && permission !== "tools" && permission !== "env") return {};
  if (permission === "listen") return adviseOnListening(entry);
  const { project } = inventory.settings;
  const snapshot = inventory.snapshot();
  const scope = KINDS[permission].display?.(value, project) ?? value;
  const permissions = { ...declared, [permission]: [...declared[permission] ?? [], scope] };
  const lacks = `${
    isUnconfirmed ? "This may be the cause: the" : "The"
  } tool has no "${permission}" permission for`;
  const advice = attempt((): Advice => {
    const wanted = parseClaim(permission, scope, project);
    snapshot.claims({ ...entry, permissions }, []);
    // If the tool has the permission, something else refused it, such as the file's own mode.
    if (snapshot.claims(entry, []).some((claim) => covers(claim, wanted))) return {};
    const remedies: Remedy[] = [{ action: "grant", tool: name, permissions }];
    return { text: `${lacks} ${JSON.stringify(scope)}.`, remedies };
  });
  if (!(advice instanceof Failure)) return advice;
  return isUnconfirmed ? {} : { text: `${lacks} that, and cannot be given it. ${advice.message}` };
}

function adviseOnListening({ name, permissions }: Entry): Advice {
  if (permissions?.listen) return {};
  return {
    text: 'The tool tried to listen on a port, and has no "listen" permission.',
    remedies: [{ action: "grant", tool: name, permissions: { ...permissions, listen: true } }],
  };
}
