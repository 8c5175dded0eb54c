import type { Reply } from "../../runners/wire.ts";

/** How a call ended. Secrets are masked, `json` is valid, and `logs` is within its limit. */
export type Outcome = Reply & { logs: string };

/** A failed call as text that says all there is to know. */
export function describeFault(outcome: Extract<Outcome, { fault: unknown }>): string {
  const { fault, logs } = outcome;
  return [`${fault.type}: ${fault.message}`, fault.traceback?.trimEnd(), logs && `Logs:\n${logs}`]
    .filter(Boolean).join("\n\n");
}
