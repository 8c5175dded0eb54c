import { byPath, statusAt } from "../kernel/files.ts";

/** Git takes any folder for a repository if it holds one of these sets of names. */
const LAYOUTS = [["HEAD", "objects", "refs"], ["HEAD", "commondir"]];

export const LAYOUT_NAMES = new Set(LAYOUTS.flat().map((name) => name.toLowerCase()));

/**
 * Tells whether Git could use the folder as a repository, or could with the folded names in
 * `added`.
 */
export function isGitFolder(path: string, added: string[] = []): boolean {
  const has = (name: string): boolean =>
    added.includes(name.toLowerCase()) || statusAt(byPath(`${path}/${name}`)) !== undefined;
  return statusAt(byPath(path))?.kind !== "link" && has("HEAD") &&
    LAYOUTS.some(([, ...others]) => others.every(has));
}
