import { escapeControls } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { commandFor } from "../../project/commands.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";

export const command: Command = {
  operands: ["NAME"],
  summary: "Remove a tool",
  flags: DATA_FLAGS,
  examples: ["square"],
  run,
};

function run({ operands: [name], flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln, project) => {
    await kiln.remove(name);
    const text = `Removed ${name}. To undo this, run: ${commandFor(project, ["restore"], name)}`;
    print(flags, { name, status: "removed" }, () => escapeControls(text));
  });
}
