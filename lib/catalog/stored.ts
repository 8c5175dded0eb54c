import { Failure } from "../errors/failure.ts";
import { digestOf } from "../json/digest.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/exact.ts";
import { type Entry, FIELD_NAMES, findFieldProblem } from "./entry.ts";
import { describeUnknownKey } from "./field_types.ts";
import { isName } from "./names.ts";

/** One element of the catalog's `tools`. */
export type StoredEntry =
  & {
    /** An element with no legal name is known by its place, such as `tools[3]`. */
    name: string;
    /** The digest of its content, for which comments, layout and line ends do not count. */
    digest: string;
  }
  & (
    | { entry: Entry; problem?: undefined }
    /** The problem quotes nothing of the element, because the agent may not see an untrusted one. */
    | { entry?: undefined; problem: string }
  );

const digests = new WeakMap<Entry, string>();

/** An entry is never changed in place, so each is hashed once. */
export function entryDigest(entry: Entry): string {
  return digests.getOrInsertComputed(entry, digestOf);
}

/** Reads an element of `tools`. Its name is empty if it has no legal one. */
export function readStoredEntry(value: Json): StoredEntry {
  if (!isJsonObject(value)) return invalidEntry("", "The entry is not a JSON object.");
  const fields: JsonObject = { language: "python" };
  const problems: string[] = [];
  for (const [key, stored] of Object.entries(value)) {
    const field = FIELD_NAMES.find((name) => name === key);
    if (!field) problems.push(`it has an ${describeUnknownKey(key, FIELD_NAMES)}`);
    else if (stored !== null) {
      fields[field] = field === "source" || field === "files" ? joinLines(stored) : stored;
      const problem = findFieldProblem(field, fields[field]);
      if (problem) problems.push(`"${field}" ${problem}`);
    }
  }
  for (const field of ["name", "description"]) {
    if (!(field in fields)) problems.push(`"${field}" is missing`);
  }
  if (!("source" in fields || "source_path" in fields)) problems.push('"source" is missing');
  if (fields.watch && !fields.source_path) problems.push('"watch" needs a "source_path"');
  const name = isName(fields.name) ? fields.name : "";
  if (problems.length > 0) {
    return invalidEntry(name, `The entry is invalid: ${problems.slice(0, 5).join("; ")}.`);
  }
  const entry = fields as Entry;
  return {
    name,
    entry,
    // A server with thousands of tools starts sooner if it hashes only those that it looks at.
    get digest(): string {
      return entryDigest(entry);
    },
  };
}

/** An invalid entry can be neither trusted nor run, so its digest need only follow its problem. */
export function invalidEntry(name: string, problem: string): StoredEntry {
  return { name, problem, digest: digestOf(problem) };
}

/** An entry as the catalog writes it. Refuses one that would not read back. */
export function toFileForm(entry: Entry): JsonObject {
  const form: JsonObject = {};
  for (const name of FIELD_NAMES) if (entry[name] !== undefined) form[name] = entry[name] as Json;
  const { problem } = readStoredEntry(form);
  if (problem) throw new Failure(`Cannot save ${JSON.stringify(entry.name)}. ${problem}`);
  // A carriage return stays at the end of its line, so that the source comes back exactly.
  if (entry.source !== undefined) form.source = entry.source.split("\n");
  if (entry.files) form.files = mapValues(entry.files, (text) => text.split("\n"));
  return form;
}

/** Joins a list of lines, or each list in `files`. Anything else is left for the checks to refuse. */
export function joinLines(value: Json): Json {
  const join = (lines: Json): Json =>
    Array.isArray(lines) && lines.every((line) => typeof line === "string")
      ? lines.join("\n")
      : lines;
  return isJsonObject(value) ? mapValues(value, join) : join(value);
}

function mapValues<T>(record: Record<string, T>, change: (value: T) => Json): JsonObject {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
