/** Code that runs once goes by this name. No tool can have it, and so no tool's approval applies. */
export const RUN_NAME = "(run)";

export function isName(value: unknown): value is string {
  return typeof value === "string" && /^[\w.-]{1,128}$/.test(value);
}

export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : a.name > b.name ? 1 : 0;
}
