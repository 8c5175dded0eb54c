import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { wholeNumber } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";
import { table } from "../terminal/table.ts";

export const command: Command = {
  operands: ["[NAME]"],
  summary: "Show changes, approvals, calls and refusals",
  flags: [...DATA_FLAGS, "limit"],
  examples: ["--limit 20", "report --json"],
  run,
};

function run({ operands: [name], flags }: Invocation): Promise<void> {
  const limit = flags.limit === undefined ? Infinity : wholeNumber("--limit", flags.limit);
  return withKiln(flags, (kiln) => {
    const events = kiln.log().filter(({ tool }) => name === undefined || tool === name).slice(
      -limit,
    );
    const rows = events.map(({ at, event, tool, detail = "" }) => [at, event, tool, detail]);
    print(
      flags,
      { events },
      () =>
        rows.length > 0 ? table(["TIME", "EVENT", "TOOL", "DETAIL"], rows) : "Nothing is logged.",
    );
  });
}
