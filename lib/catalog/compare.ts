import { canonicalJson } from "../json/digest.ts";
import type { Entry, FieldName } from "./entry.ts";

/** Whether any of these fields has different values in two entries. */
export function differIn(fields: FieldName[], a: Partial<Entry>, b: Partial<Entry>): boolean {
  return fields.some((name) =>
    a[name] !== b[name] && canonicalJson(a[name]) !== canonicalJson(b[name])
  );
}

export function differInSource(a: Partial<Entry>, b: Partial<Entry>): boolean {
  return differIn(["source", "files"], a, b);
}
