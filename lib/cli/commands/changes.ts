import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { wholeNumber } from "../arguments/values.ts";
import { withKiln } from "../session.ts";
import { print } from "../terminal/print.ts";
import { table } from "../terminal/table.ts";

export const command: Command = {
  operands: [],
  summary: "List the calls that changed files, newest first",
  flags: [...DATA_FLAGS, "limit"],
  examples: ["--limit 5"],
  run,
};

const HEADINGS = ["ID", "TIME", "TOOL", "CREATED", "MODIFIED", "DELETED", "STATE"];

function run({ flags }: Invocation): Promise<void> {
  const limit = flags.limit === undefined ? Infinity : wholeNumber("--limit", flags.limit);
  return withKiln(flags, async (kiln) => {
    const changes = (await kiln.changes()).slice(0, limit);
    const rows = changes.map(({ id, at, tool, counts, undone, interrupted }) => [
      id,
      at,
      tool,
      ...[counts.created, counts.modified, counts.deleted].map(String),
      undone ? "undone" : interrupted ? "interrupted" : "",
    ]);
    print(
      flags,
      { changes },
      () => rows.length > 0 ? table(HEADINGS, rows) : "No changes are recorded.",
    );
  });
}
