import type { ElicitRequestFormParams } from "@modelcontextprotocol/server";
import { fitsIn } from "../../text/clip.ts";
import { stringifyExact } from "../../json/exact.ts";
import type { ApprovalRequest } from "../../kiln/kiln.ts";
import { escapeControls, indent } from "../../text/plain_text.ts";

/** Nobody can review more in a dialog, and a part may not stand for the whole. */
const PROMPT_BYTES = 60_000;

/** The form that puts a request to the user; nothing if it is too long to show. */
export function promptFor(request: ApprovalRequest): ElicitRequestFormParams | undefined {
  const { summary, entry: { source, files: imports = {}, ...fields }, showCode, foreign } = request;
  const title = fields.entry_point ? `Its code, which starts at ${fields.entry_point}` : "Its code";
  const files = [
    // Once it is trusted, the agent reads its description and schemas as instructions.
    ...foreign ? [["Its entry", stringifyExact(fields, 1)]] : [],
    ...showCode ? [[title, source], ...Object.entries(imports)] : [],
  ];
  const sections = [
    summary.map((fact) => fact.replace(/\r?\n/g, "\\n")).join("\n"),
    ...files.filter(([, code]) => code).map(([title, code]) =>
      `${title!.replaceAll("\n", "\\n")}:\n${indent(code!.trimEnd(), "| ")}`
    ),
  ].join("\n\n");
  if (!fitsIn(sections, PROMPT_BYTES)) return undefined;
  return {
    mode: "form",
    // Indented, it is a code block to the clients that render Markdown, so none of it is markup.
    message: `toolkiln needs your approval.\n\n${indent(escapeControls(sections), "    ")}`,
    // A form that has nothing left to fill in is accepted unseen by some clients.
    requestedSchema: {
      type: "object",
      properties: { approve: { type: "boolean", title: "Approve this tool" } },
      required: ["approve"],
    },
  };
}

export function isYes(answer: unknown): boolean {
  const { action, content } = (answer ?? {}) as {
    action?: string;
    content?: { approve?: unknown };
  };
  return action === "accept" && content?.approve === true;
}
