import { join } from "node:path";
import type { Entry } from "../catalog/entry.ts";
import { attempt } from "../errors/failure.ts";
import { fingerprintOf } from "../files/fingerprint.ts";
import { readTextFile } from "../files/text_file.ts";
import { LIMITS } from "../product/limits.ts";
import type { Project } from "../project/project.ts";
import { toUnixText } from "../text/normalize.ts";
import type { Advice } from "./advice.ts";

/** For each entry, the fingerprints of its files when they were last compared, and what differed. */
const comparisons = new WeakMap<Entry, { fingerprint: string; differing: string[] }>();

/** Says so when a tool runs a copy of project files that have changed since they were copied. */
export function adviseOnStaleCopy(entry: Entry, { root }: Project): Advice {
  const { name, source_path: path, source, files, watch } = entry;
  if (!path || source === undefined || watch || !root) return {};
  const copies = Object.entries({ [path]: source, ...files });
  const fingerprint = copies.map(([file]) => fingerprintOf(join(root, file))).join();
  let comparison = comparisons.get(entry);
  if (comparison?.fingerprint !== fingerprint) {
    const stale = copies.filter(([file, copy]) => differs(join(root, file), copy));
    comparisons.set(entry, comparison = { fingerprint, differing: stale.map(([file]) => file) });
  }
  if (comparison.differing.length === 0) return {};
  return {
    text: `The tool ran its stored copy of ${comparison.differing.join(", ")}. That copy is ` +
      "stale: the project's file now differs from it.",
    remedies: [{ action: "follow_file", tool: name, path }],
  };
}

/** A file that is gone or unreadable offers nothing newer. Line ends do not count. */
function differs(path: string, copy: string): boolean {
  const text = attempt(() => readTextFile(path, LIMITS.sourceBytes));
  return typeof text === "string" && toUnixText(text) !== toUnixText(copy);
}
