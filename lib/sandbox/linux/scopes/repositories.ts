import { byPath, statusAt } from "../kernel/files.ts";

/** Git takes any folder for a repository if it holds one of these sets of names. */
const LAYOUTS = [["HEAD", "objects", "refs"], ["HEAD", "commondir"]];

export const LAYOUT_NAMES = new Set(LAYOUTS.flat().map((name) => name.toLowerCase()));

/** Tells whether Git could use the folder as a repository, or could once `added` is in it. */
export function isGitFolder(path: string, added?: string): boolean {
  const has = (name: string): boolean =>
    name.toLowerCase() === added || statusAt(byPath(`${path}/${name}`)) !== undefined;
  return has("HEAD") && LAYOUTS.some(([, ...others]) => others.every(has));
}
