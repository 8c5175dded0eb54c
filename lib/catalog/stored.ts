import { Failure } from "../errors/failure.ts";
import { digestOf } from "../json/digest.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/exact.ts";
import type { Entry } from "./entry.ts";
import { isName } from "./names.ts";
import { FIELDS, RULES, unknownKey } from "./shape.ts";

/** One element of the catalog's `tools`. */
export interface Stored {
  /** For an element with no legal name, its place: `tools[3]`. */
  name: string;
  /** Of the entry's content: comments, layout and line ends do not count. */
  digest: string;
  entry?: Entry;
  /** Why it is invalid. Quotes nothing of it, as an untrusted entry is hidden from the agent. */
  problem?: string;
}

export function entryDigest(entry: Entry): string {
  return digestOf(entry);
}

/** Reads an element of `tools`. Its name is empty if it has no legal one. */
export function storedFrom(value: Json): Stored {
  if (!isJsonObject(value)) return invalid("", "The entry is not a JSON object.");
  const fields: JsonObject = { language: "python" };
  const faults: string[] = [];
  for (const key of Object.keys(value)) {
    if (!Object.hasOwn(RULES, key)) faults.push(`it has an ${unknownKey(key, FIELDS)}`);
    else if (value[key] !== null) {
      fields[key] = key === "source" || key === "files" ? joinLines(value[key]) : value[key];
      const fault = RULES[key as keyof Entry](fields[key]);
      if (fault) faults.push(`"${key}" ${fault}`);
    }
  }
  for (const key of ["name", "description"]) {
    if (!(key in fields)) faults.push(`"${key}" is missing`);
  }
  if (!("source" in fields || "source_path" in fields)) faults.push('"source" is missing');
  if (fields.watch && !fields.source_path) faults.push('"watch" needs a "source_path"');
  const name = isName(fields.name) ? fields.name : "";
  if (faults.length > 0) {
    return invalid(name, `The entry is invalid: ${faults.slice(0, 5).join("; ")}.`);
  }
  return new Valid(fields as unknown as Entry);
}

/** An invalid entry can be neither trusted nor run, so its digest need only follow its problem. */
export function invalid(name: string, problem: string): Stored {
  return { name, problem, digest: digestOf(problem) };
}

/** An entry as the catalog writes it. Refuses one that would not read back. */
export function toFileForm(entry: Entry): JsonObject {
  const form: JsonObject = {};
  for (const field of FIELDS) if (entry[field] !== undefined) form[field] = entry[field] as Json;
  const { problem } = storedFrom(form);
  if (problem) throw new Failure(`Cannot save ${JSON.stringify(entry.name)}. ${problem}`);
  // A carriage return stays at the end of its line, so that the source comes back exactly.
  if (entry.source !== undefined) form.source = entry.source.split("\n");
  if (entry.files) form.files = mapValues(entry.files, (text) => text.split("\n"));
  return form;
}

/** A list of lines as text, also within `files`. Anything else is left for the rules to refuse. */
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

class Valid implements Stored {
  readonly name: string;
  #digest?: string;

  constructor(readonly entry: Entry) {
    this.name = entry.name;
  }

  get digest(): string {
    return this.#digest ??= entryDigest(this.entry);
  }
}
