import { type ContentBlock, specTypeSchemas } from "@modelcontextprotocol/server";
import { fitsIn } from "../../text/clip.ts";
import { Failure } from "../../errors/failure.ts";
import type { JsonObject } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { parseWellFormed } from "./structured.ts";

const FORMS = `Each block is one of: {"type": "text", "text"}, {"type": "image" or "audio", \
"data": base64, "mimeType"}, {"type": "resource", "resource": {"uri", "text" or "blob"}}, \
{"type": "resource_link", "uri", "name"}.`;

/**
 * Returns the blocks of a result that is `{"$content": [...]}`. It returns nothing for any other
 * result, and for one too large to send, which is then kept like any large result.
 */
export function contentOf(json: string): ContentBlock[] | undefined {
  if (!/^\s*\{\s*"\$content"\s*:/.test(json) || !fitsIn(json, LIMITS.contentBytes)) return;
  const { $content, ...rest } = parseWellFormed(json) as JsonObject;
  if (Object.keys(rest).length) return;
  if (!Array.isArray($content)) throw new Failure(`The tool's $content is not a list. ${FORMS}`);
  const blocks = $content.map(checkBlock);
  // Only text reaches the model as tokens, so only text counts against the inline limit.
  return fitsIn(JSON.stringify(withoutBinary(blocks)), LIMITS.inlineResultBytes)
    ? blocks
    : undefined;
}

/** Copies blocks without their base64 data. */
export function withoutBinary(blocks: ContentBlock[]): JsonObject[] {
  const keep = (key: string, value: unknown): unknown =>
    (key === "data" || key === "blob") && typeof value === "string" ? undefined : value;
  return JSON.parse(JSON.stringify(blocks, keep));
}

function checkBlock(block: unknown, index: number): ContentBlock {
  const outcome = specTypeSchemas.ContentBlock["~standard"].validate(block);
  if (!outcome.issues) return outcome.value;
  const found = JSON.stringify(block).slice(0, 200).toWellFormed();
  throw new Failure(`The tool's $content[${index}] is not a content block: ${found}. ${FORMS}`);
}
