import * as z from "zod/mini";

export const BUILTIN_NAMES: readonly string[] = [
  "add_tool",
  "edit_tool",
  "remove_tool",
  "restore_tool",
  "list_tools",
  "view_source",
  "call_tool",
];

const DEMAND = 'must be 1 to 128 letters, digits, "_", "." or "-"';

export const nameType = z.string(DEMAND).check(
  z.refine(isName, DEMAND),
  z.refine(
    (name) => !BUILTIN_NAMES.includes(name.toLowerCase()),
    "must not be a built-in tool's, which is reserved in any letter case",
  ),
);

export function isName(value: unknown): value is string {
  return typeof value === "string" && /^[\w.-]{1,128}$/.test(value);
}

export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : a.name > b.name ? 1 : 0;
}
