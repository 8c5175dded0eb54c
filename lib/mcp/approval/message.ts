import type { Entry } from "../../catalog/entry.ts";
import { RUN_NAME } from "../../catalog/names.ts";
import { stringifyExact } from "../../json/exact.ts";
import type { ApprovalRequest } from "../../kiln/kiln.ts";
import { escapeControls, oneLine } from "../../text/plain_text.ts";
import { wrap } from "../../text/wrap.ts";
import { SMALLEST } from "./dialogs.ts";

const PROSE = { width: SMALLEST.columns, margin: "    " };

/**
 * Writes the lines of a prompt. The tool's name and all that it could do come first, gravest first,
 * within the smallest dialog if they can be. Text that the agent wrote is always in quotes or behind
 * a bar, and never starts a line. Code is wrapped at `width`.
 */
export function writeMessage(request: ApprovalRequest, width: number): string[] {
  const access = describeAccess(request);
  const lines = [...access];
  if (request.foreign) lines.push("It was cloned, imported or edited by hand. Read its code.");
  else if (request.name !== RUN_NAME && (request.showCode || access.length !== SMALLEST.lines)) {
    lines.push(describePurpose(request));
  }
  if (!request.showCode) return lines;
  lines.push(...request.suggestions?.flatMap((line) => wrap(line, PROSE)) ?? []);
  const sections = [
    ...sectionsOf(request.entry, "Its", request.foreign),
    ...request.callees.flatMap((callee) =>
      sectionsOf(callee, `The called tool ${quote(callee.name)}, its`, false)
    ),
  ];
  for (const [title, text] of sections) {
    const code = escapeControls(text).trimEnd().split("\n")
      .flatMap((line) => wrap(`    | ${line}`, { width, margin: "    : " }));
    // After a blank line, the indent makes a code block in a client that renders Markdown.
    lines.push("", ...wrap(`${title}:`, PROSE), "", ...code);
  }
  return lines;
}

/** Gives each kind of access a line, or runs them together if only that fits the smallest dialog. */
export function describeAccess({ name, access }: ApprovalRequest): string[] {
  const opening = name === RUN_NAME
    ? "Allow code that runs once to"
    : `Allow the tool ${quote(name)} to`;
  const items = access.map(({ verb, scopes }) => `${verb} ${scopes.map(quote).join(", ")}`.trim());
  if (items.length === 0) items.push("run, with no access to your files, network or secrets");
  const listed = [`${opening}:`, ...items.map((item) => `- ${item}`)]
    .flatMap((line) => wrap(line, PROSE));
  if (listed.length <= SMALLEST.lines) return listed;
  const packed = wrap(`${opening} ${items.join("; ")}`, { ...PROSE, margin: "  " });
  return packed.length <= SMALLEST.lines ? packed : listed;
}

function describePurpose({ entry: { description } }: ApprovalRequest): string {
  const line = `The agent says: ${quote(oneLine(description).slice(0, 200))}`;
  const [first, more] = wrap(line, { ...PROSE, width: PROSE.width - 2 });
  return more ? `${first.trimEnd()}…` : first;
}

/** The titles and texts of everything that decides what would run. */
function sectionsOf(entry: Entry, whose: string, foreign: boolean): [string, string][] {
  const { name: _name, permissions: _permissions, description, source, files, ...rest } = entry;
  // Once an entry is trusted, the agent reads its description as instructions.
  const fields = Object.entries({ description: foreign ? description : undefined, ...rest })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${stringifyExact(value)}`);
  const sections: [string, string][] = [
    [`${whose} entry`, fields.join("\n")],
    [`${whose} code`, source ?? ""],
    ...Object.entries(files ?? {})
      .map(([path, text]): [string, string] => [`${whose} file ${quote(path)}`, text]),
  ];
  return sections.filter(([, text]) => text);
}

/**
 * Writes the agent's text as a JSON string with nothing invisible in it. Markdown can hide text in
 * an HTML tag or in a link's target, so the character that would open either is escaped too.
 */
function quote(text: string): string {
  return escapeControls(JSON.stringify(text))
    .replace(/<(?=[a-z/!?])/gi, "\\u003c").replace(/\](?=[([])/g, "\\u005d");
}
