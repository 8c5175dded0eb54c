import type { Entry } from "../catalog/entry.ts";
import { checkName, readFields, withReturns } from "../catalog/fields.ts";
import { Failure } from "../errors/failure.ts";
import { canonicalJson } from "../json/digest.ts";
import type { JsonObject } from "../json/exact.ts";
import type { Arrival } from "./prepare.ts";
import type { Held } from "./snapshot.ts";
import { applyEdits } from "./source_edits.ts";

/** An entry on its way into the catalog. */
export interface Draft {
  entry: Entry;
  /** All of it came through toolkiln, or from content that was known. */
  known: boolean;
  arrival?: Arrival;
}

export function draftOfAdd(input: JsonObject): Draft {
  const { fields, diy } = readFields(input);
  const { name, description, source, source_path, language = "python" } = fields;
  const absent = [
    name === undefined && '"name"',
    description === undefined && '"description"',
    source === undefined && source_path === undefined && '"source" or "source_path"',
  ].filter(Boolean);
  if (absent.length > 0) throw new Failure(`A tool needs ${absent.join(", and ")}.`);
  checkName(name!);
  return {
    entry: { ...fields, name: name!, description: description!, language },
    known: true,
    arrival: { diy, defaulted: fields.language === undefined, fresh: !diy },
  };
}

export function draftOfEdit(input: JsonObject, held: Held): Draft {
  const { edits, expected_revision: expected, ...rest } = input;
  if (expected != null && Number(expected) !== held.revision) {
    throw new Failure(
      `"${held.name}" is at revision ${held.revision}, not ${String(expected)}: it has changed ` +
        `since you read it. Read it again with view_source, then repeat the edit.`,
    );
  }
  const { fields, cleared, diy, returns } = readFields(rest);
  const whole = fields.description !== undefined &&
    (fields.source ?? fields.source_path) !== undefined;
  // A whole edit of an entry that the agent has not seen keeps none of it.
  if (whole && (!held.entry || !held.trusted)) return draftOfAdd(rest);
  const old = held.entry;
  if (!old || (edits != null && !held.trusted)) {
    throw new Failure(
      `"${held.name}" is ${old ? "not trusted" : "invalid"}, so it cannot be edited in part. ` +
        `Send it whole, with its description and source.`,
    );
  }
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
  const entry = merged(old, fields, cleared);
  if (returns !== undefined && fields.description === undefined) {
    entry.description = withReturns(old.description, returns);
  }
  const recoded = (["source", "entry_point", "language"] as const).some((field) =>
    entry[field] !== old[field]
  );
  const restyled = recoded && !changed.includes("call_style");
  if (restyled) entry.call_style = undefined;
  const replaces = restyled && !diy && entry.language === old.language ? old : undefined;
  return { entry, known: held.known, arrival: { diy, replaces, fresh: recoded && !diy } };
}

/** The old entry under the new fields, less whatever toolkiln derived from those that changed. */
function merged(old: Entry, fields: Partial<Entry>, cleared: (keyof Entry)[]): Entry {
  const entry = { ...old, ...fields };
  for (const field of cleared) delete entry[field];
  const differs = (field: keyof Entry): boolean =>
    canonicalJson(entry[field]) !== canonicalJson(old[field]);
  if (fields.source !== undefined && entry.watch && entry.source_path) {
    throw new Failure(
      `The source of "${old.name}" follows the file that it watches. Save that file, or ` +
        `send "watch": false with this edit.`,
    );
  }
  if (fields.source_path !== undefined || (entry.watch && !old.watch)) {
    entry.source = entry.files = undefined;
  } else if (fields.source !== undefined && (!entry.files || differs("language"))) {
    entry.source_path = undefined;
  }
  if (entry.source_path === undefined) {
    if (fields.watch) throw new Failure(`"watch" needs a "source_path" to watch.`);
    entry.watch = entry.files = undefined;
    if (entry.source === undefined) throw new Failure(`A tool needs "source" or "source_path".`);
  }
  if (fields.input_schema) entry.inferred_schema = undefined;
  if (differs("dependencies") || differs("language")) entry.pinned = undefined;
  return entry;
}
