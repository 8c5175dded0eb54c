import { Failure } from "../errors/failure.ts";

export const BUILTIN_NAMES: readonly string[] = [
  "add_tool",
  "edit_tool",
  "remove_tool",
  "restore_tool",
  "list_tools",
  "view_source",
  "call_tool",
];

export function isName(value: unknown): value is string {
  return typeof value === "string" && /^[\w.-]{1,128}$/.test(value);
}

/** What a name must be, if this one is not. */
export function nameFault(name: unknown): string | undefined {
  if (!isName(name)) return 'must be 1 to 128 letters, digits, "_", "." or "-"';
  if (BUILTIN_NAMES.includes(name.toLowerCase())) {
    return "must not be a built-in tool's, which is reserved in any letter case";
  }
}

export function checkName(name: unknown): asserts name is string {
  const fault = nameFault(name);
  if (!fault) return;
  const found = typeof name === "string" ? JSON.stringify(name.slice(0, 140)) : typeof name;
  throw new Failure(`A tool's name ${fault}; found ${found}. Choose another.`);
}

export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : a.name > b.name ? 1 : 0;
}
