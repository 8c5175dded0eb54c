import { commandFailure, resultOf } from "../printed_result.ts";
import { type Fault, JSON_WIRE, type Wire } from "../wire.ts";

/** The arguments that the shim of a command gets, whatever the tool's schema is. */
export type CommandInput = { args: string[]; stdin: string };

/** The payload of `error` for a command. */
export interface CommandEnd {
  code?: number;
  signal?: string;
  /** The uncaught error that ended it. With no `type`, it only explains an exit. */
  fault?: Partial<Fault>;
}

export const COMMAND_WIRE: Wire = {
  ...JSON_WIRE,
  stdoutIsResult: true,
  reply(kind, payload, { stdout }) {
    if (kind === "result") return resultOf(stdout);
    const { code, signal, fault = {} }: CommandEnd = JSON.parse(payload);
    const end = signal ? `was ended by ${signal}` : `failed with exit status ${code}`;
    const error = fault.type ? `\n${fault.type}: ${fault.message}` : "";
    return { fault: { ...fault, ...commandFailure(`The script ${end}.${error}`, stdout) } };
  },
};
