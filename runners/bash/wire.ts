import { type Json, type JsonObject, parseExact, stringifyExact } from "../../lib/json/exact.ts";
import { messageOf } from "../../lib/errors/failure.ts";
import { resultOf } from "../printed_result.ts";
import type { Reply, Wire } from "../wire.ts";
import { faultOf } from "./fault.ts";
import type { Framer } from "./frame.ts";
import type { Linked } from "./link.ts";

/** The shim sends fields with this between them, and a line end within one as the next. */
const FIELD = "\x1f";
const LINE_END = "\x1e";

/** Bash has no JSON, so all of that is done here. One wire serves one worker. */
export function bashWire(files: Linked[], frame: Framer): Wire {
  /** The fault of the call in progress, where the server knows it better than the shim. */
  let known: Reply | undefined;
  return {
    stdoutIsResult: true,
    call(id, { value, json }) {
      const scalars = [...variablesOf(value)];
      const cut = scalars.find(([name, text]) =>
        text.includes("\0") && files.some((file) => file.text.includes(name))
      );
      known = cut && {
        fault: {
          type: "ArgumentError",
          message: `$${cut[0]} would hold a NUL character, which no Bash variable can. ` +
            `Read that argument from the JSON in $1.`,
        },
      };
      return frame([
        ["__kiln_id", id],
        ...(cut ? [["__kiln_refused", "1"] as const] : []),
        ["ARGS", json],
        ...scalars.filter(([, text]) => !text.includes("\0")),
      ]);
    },
    answer(ticket, reply) {
      if ("json" in reply) return frame([["__kiln_failed", ""], ["__kiln_answer", reply.json]]);
      const text = ticket || `${reply.fault.type}: ${reply.fault.message}`;
      return frame([["__kiln_failed", "1"], ["__kiln_answer", text.replaceAll("\0", "")]]);
    },
    reply(kind, payload, { stdout, logs }) {
      if (known) return known;
      if (kind === "result") return resultOf(stdout);
      const [, status, note] = payload.match(/^(\d+) (.*)$/s)!;
      return { fault: faultOf({ status: Number(status), note: fieldsOf(note), logs }, files) };
    },
    request(kind, payload) {
      const [first, second, ...rest] = fieldsOf(payload);
      if (kind === "call") return callOf(first, [second, ...rest].join(FIELD));
      const message = rest.join(FIELD) || undefined;
      return { done: numberOf(first), total: numberOf(second), message };
    },
  };
}

function fieldsOf(line: string): string[] {
  return line.replaceAll(LINE_END, "\n").split(FIELD);
}

function numberOf(text: string): number | undefined {
  return text.trim() ? Number(text) : undefined;
}

/** Calls take turns, so the ticket is free to carry what is wrong with one. */
function callOf(name: string, json: string): { ticket: string; name: string; arguments: Json } {
  try {
    return { ticket: "", name, arguments: json.trim() ? parseExact(json) : {} };
  } catch (error) {
    // No tool accepts a string for its arguments, so none runs.
    const ticket = `call: the arguments for ${name} are not JSON: ${messageOf(error)}`;
    return { ticket, name, arguments: json };
  }
}

/** `_` stands for what a variable's name cannot hold. */
export function variableFor(key: string): string {
  return `ARG_${key.replace(/\W/g, "_")}`;
}

/** One for each scalar. Where two keys would share a variable, only an exact one gets it. */
function* variablesOf(args: JsonObject): Iterable<[string, string]> {
  for (const [name, keys] of Map.groupBy(Object.keys(args), variableFor)) {
    const key = keys.find((key) => keys.length === 1 || `ARG_${key}` === name);
    if (key === undefined) continue;
    const value = args[key];
    if (typeof value === "string") yield [name, value];
    else if (value === null) yield [name, ""];
    else if (typeof value !== "object") yield [name, stringifyExact(value)];
  }
}
