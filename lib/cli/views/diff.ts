import { structuredPatch } from "diff";
import { paint, type Style } from "../terminal/style.ts";

const STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };

/** Finding the shortest diff takes time in the square of its length. */
const MOST_EDITS = 2_000;

/** Returns the hunks of a unified diff, or an empty string when the texts are equal. */
export function diffOf(before: string, after: string): string {
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const patch = structuredPatch("", "", before && `${before}\n`, `${after}\n`, "", "", options);
  if (!patch) return [before && marked("-", before), marked("+", after)].filter(Boolean).join("\n");
  return patch.hunks.map(({ lines }) => ["@@", ...lines].join("\n")).join("\n");
}

/** The same for two whole files, with line numbers. */
export function diffOfFiles(before: string, after: string): string {
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const patch = structuredPatch("", "", before, after, "", "", options);
  if (!patch) {
    return [before && marked("-", before), after && marked("+", after)].filter(Boolean).join("\n");
  }
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]).join("\n");
}

export function colourDiff(diff: string): string {
  return diff.split("\n").map((line) => paint(STYLES[line[0]], line)).join("\n");
}

function marked(sign: string, text: string): string {
  return text.split("\n").map((line) => sign + line).join("\n");
}
