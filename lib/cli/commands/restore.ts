import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { wholeNumber } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";
import { attended, withKiln } from "../session.ts";
import { changeText } from "../views/change.ts";

export const command: Command = {
  operands: ["NAME", "[REVISION]"],
  summary: "Go back to an earlier revision, or undo a removal",
  flags: DATA_FLAGS,
  examples: ["square", "square 1"],
  run,
};

function run({ operands: [name, wanted], flags }: Invocation): Promise<void> {
  const revision = wanted === undefined ? undefined : wholeNumber("REVISION", wanted);
  return withKiln(flags, async (kiln) => {
    const change = await attended((context) => kiln.restore(name, revision, context));
    print(flags, change, () => changeText(change));
  });
}
