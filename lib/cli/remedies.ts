import { RUN_NAME } from "../catalog/names.ts";
import type { Remedy } from "../errors/remedy.ts";
import { shellJoin } from "../text/shell_join.ts";

/** Appends the steps that a user can take, one on a line, to the text of a failure. */
export function withRemedies(text: string | undefined, remedies: Remedy[] = []): string {
  return [text, ...remedies.map(describeRemedy)].filter(Boolean).join("\n");
}

function describeRemedy(remedy: Remedy): string {
  switch (remedy.action) {
    case "raise_limit":
      if (remedy.tool === RUN_NAME) {
        return `If it needs more, raise --${remedy.field.replace("_", "-")}.`;
      }
      return `If it needs more, raise "${remedy.field}" in ${entryOf(remedy.tool)}, or add it ` +
        `with --${remedy.field.replace("_", "-")}.`;
    case "add_dependency":
      return `To install it, ${setField(remedy.tool, "dependencies", remedy.dependencies)}`;
    case "grant":
      return `To ask for it, ${setField(remedy.tool, "permissions", remedy.permissions)}`;
    case "edit_instead":
      return "Pass --replace, or another --name.";
    case "replace_entry":
      return `To replace it, run: ${addCommand("FILE", remedy.tool)}`;
    case "read_source":
      return `To read the current source, run: ${shellJoin(["toolkiln", "show", remedy.tool])}`;
    case "follow_file":
      return "To copy the file again, run this in the project folder, with --watch to follow " +
        `every save:\n  ${addCommand(remedy.path, remedy.tool)}`;
    case "approve":
      return [
        ...remedy.command ? ["To approve it, run this in a terminal:", `  ${remedy.command}`] : [],
        `These flags would cover it: ${remedy.flags}`,
      ].join("\n");
    case "set_secret":
      return `To set ${remedy.name}, run:\n  ${remedy.command}\n` +
        "For a web API's key, add --host HOST, and the tool gets only a placeholder.";
  }
}

function entryOf(tool: string | undefined): string {
  return tool === undefined ? "the tool's entry" : `the catalog entry of ${JSON.stringify(tool)}`;
}

function setField(tool: string | undefined, field: string, value: object): string {
  if (tool === RUN_NAME) {
    const lists = Object.entries(field === "dependencies" ? { dependency: value } : value);
    const flags = lists.flatMap(([flag, items]) =>
      Array.isArray(items)
        ? items.map((item) => `--${flag}=${item.replaceAll(",", ",,")}`)
        : items
        ? [`--${flag}`]
        : []
    );
    return `run it again with: ${shellJoin(flags)}`;
  }
  return `set this in ${entryOf(tool)}: "${field}": ${JSON.stringify(value)}`;
}

function addCommand(file: string, tool: string): string {
  return shellJoin(["toolkiln", "add", file, `--name=${tool}`, "--replace"]);
}
