import type { Invocation } from "./mod.ts";
import { wholeNumber } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";
import { table } from "../terminal/table.ts";

export function run({ operands: [name], flags }: Invocation): Promise<void> {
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
