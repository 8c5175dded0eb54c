import type { Entry } from "../../catalog/entry.ts";
import type { ApprovalRequest } from "../../kiln/kiln.ts";
import { count, oneLine } from "../../text/plain_text.ts";
import { wrap } from "../../text/wrap.ts";
import { confirm } from "../terminal/prompt.ts";
import { paint, widthOf } from "../terminal/style.ts";
import { colourDiff, diffOf } from "./diff.ts";
import { entryText } from "./entry.ts";

/** A summary with more rows than this may not fit on the screen above the question. */
const ROWS_IN_SIGHT = 16;

/** Shows requests, and asks one question for them all. */
export async function review(requests: ApprovalRequest[]): Promise<boolean> {
  console.error(reviewText(requests, widthOf(Deno.stderr)));
  const what = requests.length === 1 ? oneLine(requests[0].name) : count(requests.length, "tool");
  return await confirm(`Approve ${what}?`);
}

/**
 * What the tools could do comes last, so that no length of source can push it off the screen. Long
 * lines are wrapped here behind a margin. If the terminal wrapped them, the agent could make a part
 * of one start a row and pass for our text.
 */
export function reviewText(requests: ApprovalRequest[], width: number): string {
  const summaries = requests.flatMap(({ name, summary }) => [
    paint("bold", oneLine(name)),
    ...summary.flatMap((fact) => wrap(`  ${oneLine(fact)}`, { width, margin: "      " })),
    "",
  ]);
  return [
    ...requests.map((request) => `${codeText(request, width)}\n`),
    ...summaries,
    ...summaries.length > ROWS_IN_SIGHT ? [recap(requests)] : [],
  ].join("\n");
}

function codeText(
  { name, entry, before, showCode, callees }: ApprovalRequest,
  width: number,
): string {
  const changes = before && diffOf(entryText(before), entryText(entry));
  const heading = (text: string): string => paint("bold", `── ${oneLine(name)}${text}`);
  const wrapped = (text: string, marginOf: (line: string) => string): string =>
    text.split("\n").flatMap((line) => wrap(line, { width, margin: marginOf(line) })).join("\n");
  const show = (shown: Entry): string => wrapped(entryText(shown), () => "  ┆ ");
  return [
    ...!changes || showCode ? [heading(""), show(entry)] : [],
    ...changes
      ? [
        heading(": changes since you last trusted it"),
        colourDiff(wrapped(changes, ([sign]) => `${sign}  ┆ `)),
      ]
      : [],
    ...callees.flatMap((callee) => [heading(` calls ${oneLine(callee.name)}`), show(callee)]),
  ].join("\n");
}

/** One line for each kind of access, in our words alone, so that no number of scopes can hide one. */
function recap(requests: ApprovalRequest[]): string {
  const byVerb = Map.groupBy(requests.flatMap(({ access }) => access), ({ verb }) => verb);
  const lines = [...byVerb].map(([verb, items]) => {
    const scopes = new Set(items.flatMap(({ scopes }) => scopes));
    return `  - ${verb}${scopes.size > 0 ? `: ${scopes.size} listed above` : ""}`;
  });
  return [paint("bold", "In all, a yes allows:"), ...lines.length ? lines : ["  - no access"], ""]
    .join("\n");
}
