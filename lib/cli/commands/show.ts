import { escapeControls, oneLine } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { wholeNumber } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";
import { paint } from "../terminal/style.ts";
import { entryText, STATE_STYLES } from "../views/entry.ts";

export const command: Command = {
  operands: ["NAME"],
  summary: "Show a tool's entry and source",
  flags: [...DATA_FLAGS, "revision"],
  examples: ["square", "square --revision 1 --json"],
  run,
};

function run({ operands: [name], flags }: Invocation): Promise<void> {
  const wanted = flags.revision === undefined
    ? undefined
    : wholeNumber("--revision", flags.revision);
  return withKiln(flags, (kiln) => {
    const { entry, revision } = kiln.view(name, wanted);
    const { state, problem } = wanted === undefined ? kiln.tool(name) : {};
    print(flags, { ...entry, revision, state, problem }, () =>
      [
        `${paint("bold", oneLine(name))}: revision ${revision}` +
        (state ? `, ${paint(STATE_STYLES[state], state)}` : ""),
        ...problem ? [escapeControls(problem)] : [],
        "",
        entryText(entry),
      ].join("\n"));
  });
}
