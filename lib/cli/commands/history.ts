import { Failure } from "../../errors/failure.ts";
import type { Kiln, Revision } from "../../kiln/kiln.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { wholeNumber } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";
import { paint } from "../terminal/style.ts";
import { colourDiff, diffOf } from "../views/diff.ts";
import { entryText } from "../views/entry.ts";

export const command: Command = {
  operands: ["NAME"],
  summary: "Show a tool's revisions, with diffs",
  flags: [...DATA_FLAGS, "limit"],
  examples: ["square --limit 3"],
  run,
};

function run({ operands: [name], flags }: Invocation): Promise<void> {
  const limit = flags.limit === undefined ? Infinity : wholeNumber("--limit", flags.limit);
  return withKiln(flags, (kiln) => {
    // One extra revision is read, because the first diff needs the one before it.
    let before = "";
    const history = kiln.history(name).slice(-limit - 1).map((revision) => {
      const text = textOf(kiln, name, revision);
      const diff = text === undefined ? "" : diffOf(before, text);
      before = text ?? before;
      return { ...revision, diff };
    }).slice(-limit);
    print(
      flags,
      { name, history },
      () =>
        history.map(({ revision, at, action, diff }) =>
          `${paint("bold", `Revision ${revision}`)}  ${action}  ${paint("dim", at)}` +
          (diff && `\n${colourDiff(diff)}`)
        ).join("\n\n") || "No revision has been recorded here yet.",
    );
  });
}

/** A removal has no entry, and neither has an edit by hand that was not valid. */
function textOf(kiln: Kiln, name: string, { revision, action }: Revision): string | undefined {
  try {
    return action === "removed" ? undefined : entryText(kiln.view(name, revision).entry);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
