import type { Fault } from "../../runners/wire.ts";
import type { Changes } from "../changes/summary.ts";
import type { Remedy } from "../errors/remedy.ts";
import type { Refusal } from "../sandbox/sandbox.ts";

interface Ended {
  logs: string;
  /** The names of the variables whose values were masked. It is absent if there were none. */
  masked?: string[];
  /** The ID by which code that ran once can be kept as a tool. */
  run?: string;
  /** What the sandbox refused, oldest first. It is taken out when it has been turned into advice. */
  refused?: Refusal[];
  /** The files that the call changed, through its own tool or one that it called. */
  changes?: Changes;
}

export interface Succeeded extends Ended {
  /** The result, as valid JSON. */
  json: string;
  /** Steps that are advisable even so, as when the tool went on after it was refused something. */
  remedies?: Remedy[];
}

export interface Failed extends Ended {
  fault: Fault;
}

/** How a call ended. It may be shown only after `maskOutcome` has masked it and cut it. */
export type Outcome = Succeeded | Failed;

/** Writes out the message, the traceback and the logs of a failed call. */
export function describeFault({ fault, logs }: Failed): string {
  return [`${fault.type}: ${fault.message}`, fault.traceback?.trimEnd(), logs && `Logs:\n${logs}`]
    .filter(Boolean).join("\n\n");
}
