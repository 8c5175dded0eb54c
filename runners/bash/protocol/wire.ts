import { type Json, type JsonObject, parseExact, stringifyExact } from "../../../lib/json/exact.ts";
import { messageOf } from "../../../lib/errors/failure.ts";
import type { CommandInput } from "../../command/wire.ts";
import { resultOf } from "../../printed_result.ts";
import type { Reply, Wire } from "../../wire.ts";
import { variableFor } from "../inspect/files.ts";
import { describeFailure } from "./fault.ts";
import type { Framer } from "./frame.ts";
import type { LinkedFile } from "../link.ts";

/** Separates the fields of a message from the shim. */
const FIELD = "\x1f";
/** Stands for a line end within a field. */
const LINE_END = "\x1e";

/** Bash cannot read or write JSON, so the server does that for it. One wire serves one worker. */
export function bashWire(files: LinkedFile[], frame: Framer): Wire {
  /** Why the call in progress was refused, if its arguments could not be passed. */
  let refused: Reply | undefined;
  return {
    stdoutIsResult: true,
    call(id, { value, json }) {
      const scalars = [...variablesOf(value)];
      const withNul = scalars.find(([name, text]) =>
        text.includes("\0") && files.some((file) => file.text.includes(name))
      );
      refused = withNul && {
        fault: {
          type: "ArgumentError",
          message: `$${withNul[0]} would hold a NUL character, which no Bash variable can. ` +
            `Read that argument from the JSON in $1.`,
        },
      };
      return frame([
        ["__kiln_id", id],
        ...(withNul ? [["__kiln_refused", "1"] as const] : []),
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
      if (refused) return refused;
      if (kind === "result") return resultOf(stdout);
      const [, status, note] = payload.match(/^(\d+) (.*)$/s)!;
      const run = { status: Number(status), note: fieldsOf(note), stdout, logs };
      return { fault: describeFailure(run, files) };
    },
    request(kind, payload) {
      const [first, second, ...rest] = fieldsOf(payload);
      if (kind === "call") return callOf(first, [second, ...rest].join(FIELD));
      const message = rest.join(FIELD) || undefined;
      return { done: numberOf(first), total: numberOf(second), message };
    },
  };
}

/** The wire of a command-line program, whose calls set its words and its input. */
export function bashCommandWire(files: LinkedFile[], frame: Framer): Wire {
  return {
    ...bashWire(files, frame),
    call(id, { value }) {
      const { args, stdin } = value as CommandInput;
      // No variable can hold a NUL, so the input is escaped for `printf %b`.
      const input = stdin.replaceAll("\\", "\\\\").replaceAll("\0", "\\0000");
      const words = args.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
      return frame([["__kiln_id", id], ["__kiln_words", words], ["__kiln_input", input]]);
    },
  };
}

function fieldsOf(line: string): string[] {
  return line.replaceAll(LINE_END, "\n").split(FIELD);
}

function numberOf(text: string): number | undefined {
  return text.trim() ? Number(text) : undefined;
}

/** Bash calls one tool at a time and needs no ticket, so that field carries any JSON error. */
function callOf(name: string, json: string): { ticket: string; name: string; arguments: Json } {
  try {
    return { ticket: "", name, arguments: json.trim() ? parseExact(json) : {} };
  } catch (error) {
    // No tool accepts a string for its arguments, so none runs.
    const ticket = `call: the arguments for ${name} are not JSON: ${messageOf(error)}`;
    return { ticket, name, arguments: json };
  }
}

/** Gives a variable for each scalar. Where two keys would share a variable, only an exact one gets it. */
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
