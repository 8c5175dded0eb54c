import { UsageFailure } from "../../errors/failure.ts";
import { oneLine } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { withKiln } from "../session.ts";
import { print } from "../terminal/print.ts";

export const command: Command = {
  operands: ["[NAME]"],
  summary: "Withdraw a tool's approval, or the whole project's",
  flags: [...DATA_FLAGS, "project"],
  examples: ["report", "--project"],
  run,
};

function run({ operands: [name], flags }: Invocation): Promise<void> {
  if ((name === undefined) === !flags.project) {
    throw new UsageFailure(
      "Name one tool, or pass --project. Usage: toolkiln revoke NAME|--project",
    );
  }
  return withKiln(flags, async (kiln) => {
    const revoked = await (flags.project ? kiln.revokeProject() : kiln.revoke(name));
    const whose = name ?? "the project";
    const lines = [
      revoked ? `Revoked the approval of ${whose}.` : `${name ?? "The project"} had no approval.`,
    ];
    const tool = kiln.tools().find((tool) => tool.name === name);
    if (tool?.state === "ready" && kiln.allowed().length > 0) {
      lines.push(
        "It still runs, as it needs no more than every tool here has. See toolkiln allow.",
      );
    }
    print(flags, { name, revoked }, () => lines.map(oneLine).join("\n"));
  });
}
