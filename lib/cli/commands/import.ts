import { resolve } from "node:path";
import type { Project } from "../../project/project.ts";
import type { ImportReport } from "../../kiln/kiln.ts";
import { count, escapeControls, oneLine } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { commandFor } from "../../project/commands.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";

export const command: Command = {
  operands: ["[PATH]"],
  summary: "Import the tools of dangerzone-mcp or diy-tools-mcp",
  flags: DATA_FLAGS,
  examples: ["", "../old/functions"],
  run,
};

function run({ operands: [path], flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln, project) => {
    const report = await kiln.import(path && resolve(path));
    print(flags, report, () => reportText(report, project));
  });
}

function reportText({ imported, skipped }: ImportReport, project: Project): string {
  const lines = [
    ...imported.map(({ name, from, renamedFrom }) =>
      `Imported ${name} from ${from}` + (renamedFrom ? `, renamed from ${renamedFrom}` : "")
    ),
    ...skipped.map(({ from, reason }) => `Skipped ${from}: ${reason}`),
    `${count(imported.length, "tool")} imported, ${skipped.length} skipped.`,
  ].map(oneLine);
  if (imported.length === 0) return lines.join("\n");
  return escapeControls([
    ...lines,
    "",
    "Imported tools are pending, and declare no permissions. Give each one that needs files, the",
    `network, variables or programs its "permissions" in ${project.catalog},`,
    'such as {"read": ["data"], "net": ["api.github.com"]}. Then review and approve them:',
    "",
    `  ${commandFor(project, ["approve", "--all"])}`,
  ].join("\n"));
}
