import type { ApprovalRequest } from "../../kiln/kiln.ts";
import { count, indent, oneLine } from "../../text/plain_text.ts";
import { confirm } from "../terminal/prompt.ts";
import { paint } from "../terminal/style.ts";
import { colourDiff, diffOf } from "./diff.ts";
import { entryText } from "./entry.ts";

/**
 * Shows requests and asks one question for them all. What the tools could do comes last, so that no
 * length of source can push it off the screen.
 */
export async function review(requests: ApprovalRequest[]): Promise<boolean> {
  for (const request of requests) console.error(`${codeOf(request)}\n`);
  for (const { name, summary } of requests) {
    console.error(`${paint("bold", oneLine(name))}\n${indent(summary.map(oneLine).join("\n"))}\n`);
  }
  const what = requests.length === 1 ? oneLine(requests[0].name) : count(requests.length, "tool");
  return await confirm(`Approve ${what}?`);
}

function codeOf({ name, entry, before, showCode }: ApprovalRequest): string {
  const changes = before && diffOf(entryText(before), entryText(entry));
  const heading = (text: string): string => paint("bold", `── ${oneLine(name)}${text}`);
  return [
    ...!changes || showCode ? [heading(""), entryText(entry)] : [],
    ...changes ? [heading(": changes since you last trusted it"), colourDiff(changes)] : [],
  ].join("\n");
}
