import type { CallToolResult, ResourceLink } from "@modelcontextprotocol/server";
import { messageOf } from "../../errors/failure.ts";
import { newId } from "../../jobs/ids.ts";
import { stringifyExact } from "../../json/exact.ts";
import { LIMITS } from "../../product/limits.ts";
import { clip, fitsIn, headOf, tailOf } from "../../text/clip.ts";
import { jsonResult } from "./blocks.ts";
import type { KeptResults } from "./kept_results.ts";

/** The head, the tail and the logs never get less room than this, whatever else the reply holds. */
const LEAST_BYTES = 300;
const encoder = new TextEncoder();

/**
 * Keeps `json` if a client might cut the text that shows it. Returns the field that the reply then
 * opens with, where no cut reaches.
 */
export function keepIfLong(json: string, shown: string, kept: KeptResults): { id?: string } {
  if (fitsIn(shown, LIMITS.uncutResultBytes)) return {};
  const { id } = keep(encoder.encode(json), kept);
  return id ? { id } : {};
}

/** Reports JSON that is too large to send, by its head and tail and the ways to read the rest. */
export function truncatedResult(
  json: string,
  { logs, ...fields }: { logs?: string },
  kept: KeptResults,
): CallToolResult {
  const utf8 = encoder.encode(json);
  const { id, links, problem } = keep(utf8, kept);
  const note = id
    ? "Too large to send whole. Read any part with get_result, its id and an offset, within the hour."
    : `Too large to send whole, and it could not be kept: ${problem}. Ask for less.`;
  let logsId: string | undefined;
  // How much fits depends on how the text is escaped, so the excerpts shrink until the reply does.
  for (let room = LIMITS.truncatedResultBytes / 2;; room *= 0.85) {
    const share = (part: number): number => Math.floor(room * part);
    const shownLogs = logs && clip(logs, share(0.4));
    if (logs && shownLogs !== logs) logsId ??= keep(encoder.encode(logs), kept).id;
    const result = jsonResult(stringifyExact({
      id,
      truncated: true,
      bytes: utf8.length,
      note,
      resources: links.map(({ uri }) => uri),
      head: headOf(json, share(0.6)),
      tail: tailOf(json, share(0.3)),
      logs: shownLogs,
      logs_id: logsId,
      ...fields,
    }));
    result.content.push(...links);
    // The protocol adds a few fields of its own to a result.
    const fits = fitsIn(JSON.stringify(result), LIMITS.truncatedResultBytes - 200);
    if (fits || room < LEAST_BYTES) return result;
  }
}

function keep(
  utf8: Uint8Array,
  kept: KeptResults,
): { id?: string; links: ResourceLink[]; problem?: string } {
  const id = newId("result");
  try {
    return { id, links: kept.keep(id, utf8) };
  } catch (error) {
    return { links: [], problem: messageOf(error) };
  }
}
