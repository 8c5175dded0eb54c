import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Fault } from "../../../runners/wire.ts";
import { describeFault, type Outcome } from "../../workers/outcome.ts";
import { clip, fitsIn } from "../../text/clip.ts";
import { Failure } from "../../errors/failure.ts";
import { type JsonObject, stringifyExact } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { maskingNote } from "../../secrets/masking_note.ts";
import { contentOf, withoutBinary } from "./content.ts";
import type { KeptResults } from "./kept_results.ts";
import { withRemedies } from "../remedies.ts";
import { jsonResult, textBlock } from "./blocks.ts";
import { keepIfLong, truncatedResult } from "./large.ts";

/** The fields of a built-in's reply that survive its truncation take this much in all. */
const SHORT_FIELDS_BYTES = 2_000;

/** What a reply says about a call beside its result and its logs, whether or not it failed. */
export function extraFields({ run, changes }: Outcome): object {
  return { ...run && { run }, ...changes && { changes } };
}

export function errorResult(text: string): CallToolResult {
  return { content: [textBlock(clip(text, LIMITS.inlineResultBytes))], isError: true };
}

/**
 * Reports what a custom tool did. A client that was given an `outputSchema` rejects a result whose
 * `structuredContent` is missing or does not match, so such a tool's result always has one.
 */
export function toolResult(
  outcome: Outcome,
  { kept, hasOutputSchema }: { kept: KeptResults; hasOutputSchema(): boolean },
): CallToolResult {
  const note = maskingNote(outcome.masked);
  const noted = [outcome.logs, note].filter(Boolean).join("\n");
  const extra = extraFields(outcome);
  const failed = (fault: Fault): CallToolResult => {
    const message = withRemedies(fault.message, fault.remedies);
    const text = describeFault({ fault: { ...fault, message }, logs: noted });
    return errorResult(isEmpty(extra) ? text : `${text.trimEnd()}\n\n${JSON.stringify(extra)}`);
  };
  if ("fault" in outcome) return failed(outcome.fault);
  const { json } = outcome;
  const printed = withRemedies(noted, outcome.remedies);
  const fields = { ...printed && { logs: printed.toWellFormed() }, ...extra };
  try {
    const blocks = contentOf(json);
    if (blocks) {
      for (const block of blocks) if (block.type === "resource") kept.keepEmbedded(block);
      const content = withoutBinary(blocks);
      const id = keepIfLong(json, JSON.stringify([content, fields]), kept);
      return {
        content: [...fieldsBlock(id), ...blocks, ...fieldsBlock(fields)],
        // Some clients then show the model only this, so it repeats all but the binary data.
        ...(hasOutputSchema() &&
          { structuredContent: { ...id, content, ...fields } }),
      };
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return failed({ type: "ContentError", message: error.message });
  }
  if (!fitsIn(json, LIMITS.inlineResultBytes)) return truncatedResult(json, fields, kept);
  const value = `"result":${json}`;
  const usual = objectOf(value, membersOf(fields));
  const id = keepIfLong(json, usual, kept);
  // Where a client may cut the reply, all that `get_result` would not give comes first.
  const result = jsonResult(isEmpty(id) ? usual : objectOf(membersOf({ ...id, ...fields }), value));
  // The schema was checked before masking, and a masked value may no longer match it.
  if ((!result.structuredContent || note) && hasOutputSchema()) {
    result.structuredContent = { ...id, result_json: json, ...fields };
  }
  return result;
}

/** Reports a built-in's reply. A large one is cut, but keeps its short fields. */
export function builtinResult(reply: object, kept: KeptResults): CallToolResult {
  const json = stringifyExact(reply);
  if (fitsIn(json, LIMITS.inlineResultBytes)) {
    return jsonResult(objectOf(membersOf(keepIfLong(json, json, kept)), json.slice(1, -1)));
  }
  let short = {};
  for (const [key, value] of Object.entries(reply)) {
    const longer = { ...short, [key]: value };
    if (fitsIn(stringifyExact(longer), SHORT_FIELDS_BYTES)) short = longer;
  }
  return truncatedResult(json, short, kept);
}

/** The schema of `structuredContent` for a tool whose values have `schema`. */
export function resultSchema(schema: JsonObject): JsonObject {
  return {
    type: "object",
    properties: {
      result: schema,
      result_json: {
        type: "string",
        description:
          "In place of result, where it holds a masked value or a number that would be rounded.",
      },
      content: {
        type: "array",
        items: { type: "object" },
        description: "In place of result, for content blocks.",
      },
      truncated: { type: "boolean", description: "In place of result, where it is too large." },
      logs: { type: "string" },
    },
  };
}

function isEmpty(fields: object): boolean {
  return Object.keys(fields).length === 0;
}

function fieldsBlock(fields: object): CallToolResult["content"] {
  return isEmpty(fields) ? [] : [textBlock(JSON.stringify(fields))];
}

/** A result stays as the tool wrote it, with every digit, so its reply is put together as text. */
function objectOf(...members: string[]): string {
  return `{${members.filter(Boolean).join(",")}}`;
}

function membersOf(fields: object): string {
  return JSON.stringify(fields).slice(1, -1);
}
