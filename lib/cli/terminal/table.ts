import { oneLine, shorten } from "../../text/plain_text.ts";
import { paint, type Style, widthOf } from "./style.ts";

export type Cell = string | { text: string; style?: Style };

/** A column grows no wider than this, so that one long cell shifts only its own row. */
const MOST_PADDING = 48;
const LEAST_FOR_LAST = 20;
const GAP = "  ";

/** Aligns rows in columns. On a terminal the last column is cut to fit, and no other ever is. */
export function table(headings: string[], rows: Cell[][]): string {
  const cells = [headings.map((text): Cell => ({ text, style: "dim" })), ...rows].map((row) =>
    row.map((cell) => typeof cell === "string" ? { text: cell } : cell)
      .map(({ text, style }) => ({ text: oneLine(text), style }))
  );
  const widths = headings.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, Math.min(row[column].text.length, MOST_PADDING)), 0)
  );
  const width = widthOf(Deno.stdout);
  return cells.map((row) => {
    let used = 0;
    return row.map(({ text, style }, column) => {
      if (column === row.length - 1) {
        return paint(style, shorten(text, Math.max(width - used, LEAST_FOR_LAST)));
      }
      used += Math.max(text.length, widths[column]) + GAP.length;
      return paint(style, text.padEnd(widths[column]));
    }).join(GAP).trimEnd();
  }).join("\n");
}
