import { describeFault, type Outcome } from "../../workers/outcome.ts";
import { messageOf, UsageFailure } from "../../errors/failure.ts";
import { type Json, parseExact } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { escapeControls } from "../../text/plain_text.ts";
import { stripBom } from "../../text/normalize.ts";
import { maskingNote } from "../../secrets/masking_note.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS, LISTING_FLAGS } from "../arguments/flags.ts";
import { readInput } from "../terminal/input.ts";
import { withRemedies } from "../remedies.ts";
import { attended, withKiln } from "../session.ts";

export const command: Command = {
  operands: ["NAME", "[JSON|-]"],
  summary: "Call a tool; - reads the arguments from stdin",
  flags: [...DATA_FLAGS, ...LISTING_FLAGS],
  examples: [`square '{"n": 7}'`, "report - --trust-catalog --allow-read=data < arguments.json"],
  run,
};

/** The core holds arguments to their limit. Indentation and escapes make the text longer. */
const MOST_TEXT_BYTES = LIMITS.argumentBytes * 8;

async function run({ operands: [name, text = "{}"], flags }: Invocation): Promise<number> {
  const args = argumentsIn(text === "-" ? await readInput(text, MOST_TEXT_BYTES) : text);
  return await withKiln(flags, async (kiln) => {
    const outcome = worded(await attended((context) => kiln.call(name, args, context)));
    if (flags.json) console.log(escapeControls(jsonOf(outcome, outcome.logs)));
    else if ("fault" in outcome) console.error(escapeControls(describeFault(outcome)));
    else {
      if (outcome.logs) console.error(escapeControls(outcome.logs).trimEnd());
      console.log(escapeControls(jsonOf(outcome)));
    }
    if (outcome.masked) console.error(maskingNote(outcome.masked));
    return "fault" in outcome ? 1 : 0;
  });
}

function worded(outcome: Outcome): Outcome {
  if ("json" in outcome) {
    return { ...outcome, logs: withRemedies(outcome.logs, outcome.remedies) };
  }
  const { remedies, ...fault } = outcome.fault;
  return { ...outcome, fault: { ...fault, message: withRemedies(fault.message, remedies) } };
}

function argumentsIn(text: string): Json {
  try {
    return parseExact(stripBom(text));
  } catch (error) {
    throw new UsageFailure(
      `The arguments are not JSON: ${messageOf(error)}. Pass one object, such as '{"n": 7}'.`,
    );
  }
}

/** The result stays as the tool wrote it, so that no digit is lost. */
function jsonOf(outcome: Outcome, logs = ""): string {
  const head = "fault" in outcome
    ? `"error": ${JSON.stringify(outcome.fault)}`
    : `"result": ${outcome.json.replace(/[\r\n]/g, " ")}`;
  return `{${head}${logs && `, "logs": ${JSON.stringify(logs)}`}}`;
}
