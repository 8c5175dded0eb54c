import { type Entry, FIELD_NAMES, type FieldName, FIELDS } from "../catalog/entry.ts";
import { digestOf } from "../json/digest.ts";

/** A digest for each field of an entry that decides what runs. An absent field has none. */
export type CodeDigests = { [name in FieldName]?: string };

/**
 * The code for which an approval holds. A tool can hand a secret to any tool that it calls, and act
 * on what that tool returns, so the approval is bound to the code of its callees as well.
 */
export interface CodeBinding {
  own: CodeDigests;
  callees: [name: string, code: CodeDigests][];
}

const BOUND_FIELDS = FIELD_NAMES.filter((name) => !FIELDS[name].harmless);

const digests = new WeakMap<Entry, CodeDigests>();

/**
 * `stored` is the entry as the catalog has it, when `entry` has been completed in memory. An
 * inferred field counts as it is stored, so that every process finds the same digests whether or not
 * it has inferred that field yet.
 */
export function codeDigests(entry: Entry, stored: Entry = entry): CodeDigests {
  const [whole, asStored] = [entry, stored].map((of) => digests.getOrInsertComputed(of, digestAll));
  if (entry === stored) return whole;
  return Object.fromEntries(
    BOUND_FIELDS.map((name) => [name, (FIELDS[name].inferred ? asStored : whole)[name]]),
  );
}

export function isSameCode(approved: CodeDigests | undefined, code: CodeDigests): boolean {
  return approved !== undefined && BOUND_FIELDS.every((name) => approved[name] === code[name]);
}

/** Whether `code` is `shown`, but for pins and inferred fields that have been filled in since. */
export function isCompletionOf(shown: CodeDigests | undefined, code: CodeDigests): boolean {
  const filledIn = (name: FieldName): boolean =>
    shown?.[name] === undefined && (name === "pinned" || FIELDS[name].inferred === true);
  return BOUND_FIELDS.every((name) => shown && (shown[name] === code[name] || filledIn(name)));
}

/** The names of the callees whose code is not the code that was approved. */
export function changedCallees(
  approved: CodeBinding["callees"],
  callees: CodeBinding["callees"],
): string[] {
  const byName = new Map(approved);
  return callees.filter(([name, code]) => !isSameCode(byName.get(name), code))
    .map(([name]) => name);
}

function digestAll(entry: Entry): CodeDigests {
  const present = BOUND_FIELDS.filter((name) => entry[name] !== undefined);
  return Object.fromEntries(present.map((name) => [name, digestOf(entry[name])]));
}
