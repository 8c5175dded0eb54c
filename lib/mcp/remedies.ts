import { RUN_NAME } from "../catalog/names.ts";
import type { Remedy } from "../errors/remedy.ts";

/** Appends the steps that an agent can take, one on a line, to the text of a failure. */
export function withRemedies(text: string | undefined, remedies: Remedy[] = []): string {
  return [text, ...remedies.map(describeRemedy)].filter(Boolean).join("\n");
}

function describeRemedy(remedy: Remedy): string {
  switch (remedy.action) {
    case "raise_limit":
      return `If it needs more, raise "${remedy.field}" with ${
        remedy.tool === RUN_NAME ? runWith(remedy.field) : "edit_tool"
      }.`;
    case "add_dependency":
      return `To install it, ${editCall(remedy.tool, { dependencies: remedy.dependencies })}`;
    case "grant":
      return `To ask the user for it, ${
        editCall(remedy.tool, { permissions: remedy.permissions })
      }`;
    case "edit_instead":
      return "Change it with edit_tool, or choose another name.";
    case "replace_entry":
      return "To replace it, send edit_tool a description and a source. Or call remove_tool.";
    case "read_source":
      return "Read the current source with view_source, then repeat the edit.";
    case "follow_file":
      return `To copy the file again, ${editCall(remedy.tool, { source_path: remedy.path })}. ` +
        'Add "watch": true to follow every save.';
    case "approve":
      return [
        ...remedy.command
          ? ["The user can approve it by running this in a terminal:", `  ${remedy.command}`]
          : [],
        `These flags, given to toolkiln when it starts, would cover it: ${remedy.flags}`,
      ].join("\n");
    case "set_secret":
      return `The user can set ${remedy.name} by running this in a terminal:\n  ${remedy.command}\n` +
        "For a web API's key, add --host HOST, and the tool gets only a placeholder.";
  }
}

function runWith(field: string): string {
  return field === "timeout_ms" ? "run_code" : "add_tool and from_run";
}

function editCall(name: string | undefined, fields: object): string {
  if (name === RUN_NAME) return `call run_code again with ${JSON.stringify(fields)}`;
  return `call edit_tool with ${JSON.stringify({ name, ...fields })}`;
}
