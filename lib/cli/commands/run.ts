import { UsageFailure } from "../../errors/failure.ts";
import { LIMITS } from "../../product/limits.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS, flagsUnder } from "../arguments/flags.ts";
import { readArguments } from "../terminal/json_arguments.ts";
import { attended, withKiln } from "../session.ts";
import { readInput } from "../terminal/input.ts";
import { entryFrom, withFlags } from "../tool_file/entry.ts";
import { printOutcome } from "../views/outcome.ts";

export const command: Command = {
  operands: ["FILE|-", "[JSON|-]"],
  summary: "Run a source once in the sandbox, and store nothing; - reads stdin",
  flags: [
    ...DATA_FLAGS,
    "language",
    "dependency",
    "timeout-ms",
    "memory-mb",
    ...flagsUnder("Permissions that it declares"),
  ],
  examples: [`square.py '{"n": 7}'`, "- --language bash --read data < count.sh"],
  run,
};

async function run({ operands: [file, json], flags }: Invocation): Promise<number> {
  if (file === "-" && json === "-") {
    throw new UsageFailure("Only one of the source and the arguments can come from stdin.");
  }
  const args = await readArguments(json);
  return await withKiln(flags, async (kiln, project) => {
    const fields = file === "-"
      ? await withFlags({ source: await readInput(file, LIMITS.sourceBytes) }, flags)
      : (await entryFrom(file, flags, { project, kiln })).stated;
    const outcome = await attended(async (context) =>
      (await kiln.approveRun(fields, args, context)).execute(context)
    );
    return printOutcome(outcome, flags);
  });
}
