import type { Entry } from "../../catalog/entry.ts";
import { DECLARED_KINDS, KINDS, type Permissions } from "../../permissions/kinds.ts";
import { stringifyExact } from "../../json/exact.ts";
import type { State } from "../../kiln/kiln.ts";
import { escapeControls, indent, oneLine } from "../../text/plain_text.ts";
import type { Style } from "../terminal/style.ts";

export const STATE_STYLES: Record<State, Style> = {
  ready: "green",
  pending: "yellow",
  invalid: "red",
};

const MOST_ON_ONE_LINE = 100;

/** Writes an entry as lines that suit a diff. A bar keeps its text from passing for a field. */
export function entryText({ name: _, description, source, files, ...fields }: Entry): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return [
    field("description", description),
    ...given.sort(([a], [b]) => a < b ? -1 : 1).map(([key, value]) => field(key, value)),
    ...source === undefined ? [] : [block("source", source)],
    ...Object.entries(files ?? {}).map(([path, text]) => block(`file ${oneLine(path)}`, text)),
  ].join("\n");
}

/** Writes permissions on one line, gravest first, such as `net:example.com read:data`. */
export function permissionsText(permissions: Permissions = {}): string {
  const gravestFirst = DECLARED_KINDS.toSorted((a, b) => KINDS[b].gravity - KINDS[a].gravity);
  const words = gravestFirst.flatMap((kind) => {
    const declared = permissions[kind] || [];
    if (declared === true) return kind.toUpperCase();
    return declared.length > 0 ? `${kind}:${declared.join()}` : [];
  });
  return words.join(" ") || "none";
}

function field(key: string, value: unknown): string {
  if (typeof value === "string") {
    return value.includes("\n") ? block(key, value) : `${key}: ${escapeControls(value)}`;
  }
  const compact = stringifyExact(value);
  return escapeControls(
    `${key}: ${compact.length <= MOST_ON_ONE_LINE ? compact : stringifyExact(value, 2)}`,
  );
}

function block(heading: string, text: string): string {
  return `${heading}:\n${indent(escapeControls(text).replace(/\n$/, ""), "  │ ")}`;
}
