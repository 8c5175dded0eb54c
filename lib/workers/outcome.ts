import type { Fault } from "../../runners/wire.ts";
import type { Remedy } from "../errors/remedy.ts";

export interface Failed {
  fault: Fault;
  logs: string;
}

/** How a call ended. Secrets are masked, `json` is valid, and `logs` is within its limit. */
export type Outcome = { json: string; logs: string; remedies?: Remedy[] } | Failed;

/** A failed call as text that says all there is to know. */
export function describeFault({ fault, logs }: Failed): string {
  return [`${fault.type}: ${fault.message}`, fault.traceback?.trimEnd(), logs && `Logs:\n${logs}`]
    .filter(Boolean).join("\n\n");
}
