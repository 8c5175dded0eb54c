import { isComplete } from "../../changes/summary.ts";
import { escapeControls } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { withKiln } from "../session.ts";
import { print } from "../terminal/print.ts";

export const command: Command = {
  operands: ["[ID]"],
  summary: "Revert what a call changed; by default the latest",
  flags: DATA_FLAGS,
  examples: ["--json"],
  run,
};

const HEADINGS = {
  restored: "Restored",
  changed_since: "Left as they are, because they have changed since",
  too_large: "Left as they are, because they were too large to keep",
  protected: "Left as they are, because they are protected now",
};

function run({ operands: [id], flags }: Invocation): Promise<number> {
  return withKiln(flags, async (kiln) => {
    const report = await kiln.undo(id);
    const lists = Object.entries(HEADINGS).flatMap(([name, heading]) => {
      const paths = report[name as keyof typeof HEADINGS];
      return paths?.length
        ? [`${heading}:`, ...paths.map((path) => `  ${JSON.stringify(path)}`)]
        : [];
    });
    const lines = [`Changes ${report.id}, made by ${report.tool}.`, ...lists, report.warning ?? []];
    print(flags, report, () => escapeControls(lines.flat().join("\n")));
    return isComplete(report) ? 0 : 1;
  });
}
