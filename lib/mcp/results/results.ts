import type { CallToolResult, ResourceLink, TextContent } from "@modelcontextprotocol/server";
import { describeFault, type Outcome } from "../../workers/outcome.ts";
import { clip, fitsIn, headOf, tailOf } from "../../text/clip.ts";
import { Failure, messageOf } from "../../errors/failure.ts";
import { type JsonObject, stringifyExact } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { maskingNote } from "../../secrets/masking_note.ts";
import { contentOf, withoutBinary } from "./content.ts";
import type { KeptResults } from "./kept_results.ts";
import { withRemedies } from "../remedies.ts";
import { structuredForm } from "./structured.ts";

/** The head and tail stay within the inline limit even when escaped again and sent with the logs. */
const HEAD_BYTES = 20_000;
const TAIL_BYTES = 8_000;
const SHORT_FIELD_BYTES = 2_000;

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
  if ("fault" in outcome) {
    const { fault } = outcome;
    const message = withRemedies(fault.message, fault.remedies);
    return errorResult(describeFault({ fault: { ...fault, message }, logs: noted }));
  }
  const { json } = outcome;
  const printed = withRemedies(noted, outcome.remedies);
  const logs = printed ? { logs: printed.toWellFormed() } : undefined;
  try {
    const blocks = contentOf(json);
    if (blocks) {
      for (const block of blocks) if (block.type === "resource") kept.keepEmbedded(block);
      return {
        content: logs ? [...blocks, textBlock(JSON.stringify(logs))] : blocks,
        // Some clients then show the model only this, so it repeats all but the binary data.
        ...(hasOutputSchema() &&
          { structuredContent: { content: withoutBinary(blocks), ...logs } }),
      };
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const fault = { type: "ContentError", message: error.message };
    return errorResult(describeFault({ fault, logs: noted }));
  }
  if (!fitsIn(json, LIMITS.inlineResultBytes)) return truncated(json, { ...logs }, kept);
  const result = inline(`{"result":${json}${logs ? `,"logs":${JSON.stringify(logs.logs)}` : ""}}`);
  // The schema was checked before masking, and a masked value may no longer match it.
  if ((!result.structuredContent || note) && hasOutputSchema()) {
    result.structuredContent = { result_json: json, ...logs };
  }
  return result;
}

/** Reports a built-in's reply. A large one is cut, but keeps its short fields. */
export function builtinResult(reply: object, kept: KeptResults): CallToolResult {
  const json = stringifyExact(reply);
  if (fitsIn(json, LIMITS.inlineResultBytes)) return inline(json);
  const short = Object.entries(reply)
    .filter(([, value]) => fitsIn(stringifyExact(value ?? null), SHORT_FIELD_BYTES));
  return truncated(json, Object.fromEntries(short), kept);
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

function inline(json: string): CallToolResult {
  const structuredContent = structuredForm(json);
  return { content: [textBlock(json)], ...(structuredContent && { structuredContent }) };
}

function truncated(json: string, fields: JsonObject, kept: KeptResults): CallToolResult {
  const bytes = new TextEncoder().encode(json);
  let links: ResourceLink[] = [];
  let note = `The JSON is over the ${LIMITS.inlineResultBytes} bytes that are sent inline. `;
  try {
    links = kept.keep(bytes);
    note += "For all of it, read the resources in order and join them, within the hour.";
  } catch (error) {
    note += `It could not be kept: ${messageOf(error)}. Ask for less.`;
  }
  const result = inline(stringifyExact({
    truncated: true,
    bytes: bytes.length,
    note,
    resources: links.map(({ uri }) => uri),
    head: headOf(json, HEAD_BYTES),
    tail: tailOf(json, TAIL_BYTES),
    ...fields,
  }));
  result.content.push(...links);
  return result;
}

function textBlock(text: string): TextContent {
  return { type: "text", text: text.toWellFormed() };
}
