import type { Remedy } from "../lib/errors/remedy.ts";
import { type JsonObject, parseExact } from "../lib/json/exact.ts";
import type { Refusal } from "../lib/sandbox/sandbox.ts";

/*
 * A shim and the server talk on descriptor 3. A shim writes lines of `KIND ID PAYLOAD`:
 *
 *   ready - PID              process PID waits for a call, with clean state
 *   progress ID {done, total?, message?}
 *   call ID {ticket, name, arguments}     answered with that ticket
 *   result ID VALUE
 *   error ID {type, message, traceback?, refusal?}
 *   exit - {code?, signal?}  the call's process ended with no reply
 *
 * ID is the call's own random word. Before `result` or `error`, the shim flushes the tool's output
 * and writes ID to each output stream, so that the server knows where that call's output ends. The
 * server sends a call only after `ready`. An empty line is ignored, so a shim can end a line that
 * a dying process left open.
 */

export interface Fault {
  type: string;
  message: string;
  traceback?: string;
  /** The access that the tool was refused, if that is the cause. Paths are absolute. */
  refusal?: Refusal;
  /** What would let the call succeed. A shim may send `raise_limit`, `add_dependency` and `grant`. */
  remedies?: Remedy[];
}

export interface Progress {
  done: number;
  total?: number;
  message?: string;
}

/** A result as JSON text on one line, or the fault that took its place. */
export type Reply = { json: string } | { fault: Fault };

/** The parts of the protocol that a language may encode in its own way. */
export interface Wire {
  /** Standard output is the result, so only standard error is logs. */
  stdoutIsResult: boolean;
  /** A call to a blank worker has a `program` too. */
  call(id: string, args: { value: JsonObject; json: string; program?: object }): string;
  /** Answers a tool's call to another tool. */
  answer(ticket: string, reply: Reply): string;
  /** Reads the payload of `result` or `error`. */
  reply(kind: "result" | "error", payload: string, output: { stdout: string; logs: string }): Reply;
  /** Reads the payload of `progress` or `call`. */
  request(kind: "progress" | "call", payload: string): unknown;
}

/**
 * The server writes `call ID ARGUMENTS`, and `result TICKET VALUE` or `error TICKET FAULT`. A blank
 * worker gets its program in place of the arguments, which are then a JSON string within it.
 */
export const JSON_WIRE: Wire = {
  stdoutIsResult: false,
  call: (id, { json, program }) =>
    `call ${id} ${program ? JSON.stringify({ ...program, arguments: json }) : json}\n`,
  answer: (ticket, reply) =>
    "json" in reply
      ? `result ${ticket} ${reply.json}\n`
      : `error ${ticket} ${JSON.stringify(reply.fault)}\n`,
  reply: (kind, payload) => kind === "result" ? { json: payload } : { fault: JSON.parse(payload) },
  request: (_kind, payload) => parseExact(payload),
};
