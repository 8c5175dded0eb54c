import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS, LISTING_FLAGS } from "../arguments/flags.ts";
import { readArguments } from "../terminal/json_arguments.ts";
import { attended, withKiln } from "../session.ts";
import { printOutcome } from "../views/outcome.ts";

export const command: Command = {
  operands: ["NAME", "[JSON|-]"],
  summary: "Call a tool; - reads the arguments from stdin",
  flags: [...DATA_FLAGS, ...LISTING_FLAGS],
  examples: [`square '{"n": 7}'`, "report - --trust-catalog --allow-read=data < arguments.json"],
  run,
};

async function run({ operands: [name, json], flags }: Invocation): Promise<number> {
  const args = await readArguments(json);
  return await withKiln(
    flags,
    async (kiln) =>
      printOutcome(await attended((context) => kiln.call(name, args, context)), flags),
  );
}
