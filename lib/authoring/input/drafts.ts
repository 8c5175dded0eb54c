import { differIn } from "../../catalog/compare.ts";
import { languageOf } from "../../../runners/mod.ts";
import type { Entry, FieldName } from "../../catalog/entry.ts";
import { Failure } from "../../errors/failure.ts";
import type { ToolStatus } from "../../inventory/status.ts";
import type { JsonObject } from "../../json/exact.ts";
import type { Draft } from "../draft.ts";
import { languageOfShebang } from "../source/language.ts";
import { unfence } from "./fence.ts";
import { readFields, withReturns } from "./fields.ts";
import { applyEdits } from "./source_edits.ts";

/** Drafts a tool from a whole entry, as an agent or a user sends it. */
export function draftNewTool(input: JsonObject): Draft {
  const { fields, diy } = readFields(input);
  const { name, description, source_path } = fields;
  const code = fields.source === undefined ? undefined : unfence(fields.source);
  if (name === undefined || description === undefined || !(code || source_path)) {
    const absent = [
      name === undefined && '"name"',
      description === undefined && '"description"',
      !(code || source_path) && '"source" or "source_path"',
    ];
    throw new Failure(`A tool needs ${absent.filter(Boolean).join(", and ")}.`);
  }
  const language = fields.language ?? code?.language ??
    (code ? languageOfShebang(code.source) : languageOf(source_path!));
  return {
    entry: { ...fields, name, description, source: code?.source, language: language ?? "python" },
    trust: "recorded",
    origin: { diy, defaulted: language === undefined },
  };
}

/** Drafts the next revision of a tool from the fields and `edits` that were sent. */
export function draftEdit(input: JsonObject, tool: ToolStatus): Draft {
  const { name, entry: old, trust } = tool;
  const { edits, expected_revision: expected, ...sent } = input;
  if (expected != null && Number(expected) !== tool.revision) {
    throw new Failure(
      `"${name}" is at revision ${tool.revision}, not ${String(expected)}: it has changed since ` +
        "you read it.",
      { code: "conflict", remedies: [{ action: "read_source", tool: name }] },
    );
  }
  const { fields, cleared, diy, returns } = readFields(sent);
  const whole = fields.description !== undefined &&
    (fields.source ?? fields.source_path) !== undefined;
  // A whole edit of an entry that the agent has not seen keeps none of that entry.
  if (whole && (!old || trust === "none")) return draftNewTool(sent);
  if (!old || (edits != null && trust === "none")) {
    throw new Failure(
      `"${name}" is ${old ? "not trusted" : "invalid"}, so it cannot be edited in part.`,
      { code: "not_allowed", remedies: [{ action: "replace_entry", tool: name }] },
    );
  }
  if (fields.source !== undefined) fields.source = unfence(fields.source).source;
  if (edits != null) {
    if (fields.source !== undefined || fields.source_path !== undefined) {
      throw new Failure(`Send "edits" or a new source, not both.`);
    }
    fields.source = applyEdits(old, edits);
  }
  const changed = [...Object.keys(fields), ...cleared].filter((field) => field !== "name");
  if (changed.length === 0 && returns === undefined) {
    throw new Failure(`Nothing to change. Send the fields to replace, or "edits".`);
  }

  const entry = merge(old, fields, cleared);
  if (returns !== undefined) entry.description = withReturns(old.description, returns);
  // New code may have a new signature, so its call style is inferred again unless one was sent.
  const restyled = !changed.includes("call_style") &&
    differIn(["source", "entry_point", "language"], entry, old);
  if (restyled) entry.call_style = undefined;
  const replaces = restyled && !diy && entry.language === old.language ? old : undefined;
  return { entry, trust, origin: { diy, replaces } };
}

/** Lays the new fields over the old entry, and drops what toolkiln derived from those that changed. */
function merge(old: Entry, fields: Partial<Entry>, cleared: FieldName[]): Entry {
  const entry = { ...old, ...fields };
  for (const field of cleared) delete entry[field];

  if (fields.source !== undefined && entry.watch && entry.source_path) {
    throw new Failure(
      `The source of "${old.name}" follows the file that it watches. Save that file, or ` +
        `send "watch": false with this edit.`,
    );
  }
  if (fields.source_path !== undefined || (entry.watch && !old.watch)) {
    entry.source = entry.files = undefined;
  } else if (fields.source !== undefined && (!entry.files || entry.language !== old.language)) {
    entry.source_path = undefined;
  }
  if (entry.source_path === undefined) {
    if (fields.watch) throw new Failure(`"watch" needs a "source_path" to watch.`);
    entry.watch = entry.files = undefined;
    if (entry.source === undefined) throw new Failure(`A tool needs "source" or "source_path".`);
  }
  if (fields.input_schema) entry.inferred_schema = undefined;
  if (differIn(["dependencies", "language"], entry, old)) entry.pinned = undefined;
  return entry;
}
