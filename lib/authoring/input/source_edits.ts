import type { Entry } from "../../catalog/entry.ts";
import { clip } from "../../text/clip.ts";
import { Failure } from "../../errors/failure.ts";
import { isJsonObject, type Json } from "../../json/exact.ts";

/** Returns the source after each `{old, new}` in turn. Each `old` must occur exactly once. */
export function applyEdits(entry: Entry, edits: Json): string {
  if (entry.source === undefined) {
    throw new Failure(`"${entry.name}" has no source to edit until its file has been read.`);
  }
  let source = entry.source;
  for (const [index, edit] of listOf(edits).entries()) {
    const label = `edits[${index}]`;
    if (!isJsonObject(edit) || typeof edit.old !== "string" || typeof edit.new !== "string") {
      throw new Failure(`${label} must be {"old": "text to find", "new": "its replacement"}.`);
    }
    const at = source.indexOf(edit.old);
    const sought = `${label}.old, ${clip(JSON.stringify(edit.old), 300)},`;
    if (at < 0) {
      throw new Failure(`${sought} is not in the source. It must match exactly.`, {
        remedies: [{ action: "read_source", tool: entry.name }],
      });
    }
    if (edit.old === "" || source.includes(edit.old, at + 1)) {
      throw new Failure(`${sought} occurs more than once. Include more of the text around it.`);
    }
    source = source.slice(0, at) + edit.new + source.slice(at + edit.old.length);
  }
  return source;
}

function listOf(edits: Json): Json[] {
  let list = edits;
  try {
    if (typeof edits === "string") list = JSON.parse(edits);
  } catch {
    // Refused below, like any other value that is not a list.
  }
  if (Array.isArray(list) && list.length > 0) return list;
  throw new Failure(`"edits" must be a list of one or more {"old": …, "new": …}.`);
}
