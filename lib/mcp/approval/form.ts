import type { ElicitRequestFormParams } from "@modelcontextprotocol/server";
import { RUN_NAME } from "../../catalog/names.ts";
import { isJsonObject } from "../../json/exact.ts";
import type { Answer, ApprovalRequest } from "../../kiln/kiln.ts";
import { fitsIn } from "../../text/clip.ts";
import { type Dialog, SMALLEST } from "./dialogs.ts";
import { describeAccess, writeMessage } from "./message.ts";

/** Nobody can review more than this in a dialog. */
const MESSAGE_BYTES = 60_000;

/**
 * Builds the form that puts a request to the user. There is none if the dialog would hide any part
 * of the request, and the agent is then given the `toolkiln approve` command to pass on.
 */
export function buildForm(
  request: ApprovalRequest,
  dialog: Dialog,
): ElicitRequestFormParams | undefined {
  const lines = writeMessage(request, dialog.lines ? SMALLEST.columns : Infinity);
  if (lines.length > (dialog.lines ?? Infinity)) return undefined;
  // A dialog that scrolls may open at the end, where the code would have the last word.
  if (request.showCode && !dialog.lines) lines.push("", ...describeAccess(request));
  const message = lines.join("\n");
  if (!fitsIn(message, MESSAGE_BYTES)) return undefined;
  const approve = {
    type: "boolean" as const,
    title: `Approve this ${request.name === RUN_NAME ? "run" : "tool"}${
      request.personal ? ", which all your projects have" : ""
    }`,
    description: describeTerm(request),
    // Other clients get no default, because some accept unseen a form with nothing to fill in.
    ...(dialog.preselectsYes && { default: false }),
  };
  const always = {
    type: "boolean" as const,
    title: "Always allow this access in this project",
    description: "For every tool, until toolkiln revoke --project.",
    default: false,
  };
  const properties = { approve, ...request.offersAlways && { always } };
  return {
    mode: "form",
    message,
    requestedSchema: { type: "object", properties, required: ["approve"] },
  };
}

/** Only a ticked box approves, and only a person's no declines. */
export function readAnswer(response: unknown, dialog: Dialog): Answer {
  if (!isJsonObject(response)) return "unanswered";
  const { action, content } = response;
  if (action === "decline" && !dialog.declinesUnattended) return "declined";
  const boxes = action === "accept" && isJsonObject(content) ? content : {};
  if (typeof boxes.approve !== "boolean") return "unanswered";
  return !boxes.approve ? "declined" : boxes.always === true ? "always" : "approved";
}

/** The smallest dialog shows 50 characters of this. */
function describeTerm({ name, boundToCode, entry }: ApprovalRequest): string {
  if (name === RUN_NAME) return "Also covers one tool that is made from it.";
  if (boundToCode) return "Any change to what it runs asks again.";
  return entry.watch
    ? "Covers edits and file saves that ask for no more."
    : "Also covers later edits that ask for no more.";
}
