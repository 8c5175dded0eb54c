import { isCommandInput } from "../command/run.ts";
import type { JsonObject } from "../../lib/json/exact.ts";
import type { Program, RunPlan } from "../runner.ts";
import type { Wire } from "../wire.ts";
import { parseFiles } from "./inspect/files.ts";
import { link, type LinkedFile, WAIT_FOR_CALL } from "./link.ts";
import type { Framer } from "./protocol/frame.ts";
import { bashCommandWire, bashWire } from "./protocol/wire.ts";

/** The script of a blank worker. `eval` on line 1 keeps the line numbers of the code that it gets. */
export const BLANK_SCRIPT = `${WAIT_FOR_CALL}eval "$__kiln_code"`;

interface Sent {
  file: LinkedFile;
  isCommand: boolean;
}

export function planRun(program: Program, values: JsonObject): RunPlan {
  const callStyle = isCommandInput(values) ? "command" : undefined;
  const files = parseFiles(program);
  const [{ text, outline }] = files;
  // These need files of their own, or a first process that waits for every child.
  if (program.path || outline.feedsProcess || text.includes("\0")) return { callStyle };
  const [file] = link(files, { ...program, callStyle }, "");
  return { callStyle, sent: { file, isCommand: callStyle === "command" } satisfies Sent };
}

/** Sends each call's code with its arguments, and reads the reply as that code's own wire would. */
export function blankWire(frame: Framer): Wire {
  let current = bashWire([], frame);
  return {
    ...current,
    call(id, args) {
      const { file, isCommand } = args.program as Sent;
      const code = ["__kiln_code", file.code.slice(WAIT_FOR_CALL.length)] as const;
      const withCode: Framer = (variables) => frame([...variables, code]);
      current = (isCommand ? bashCommandWire : bashWire)([file], withCode);
      return current.call(id, args);
    },
    reply: (kind, payload, output) => current.reply(kind, payload, output),
  };
}
