import { escapeControls } from "../../text/plain_text.ts";
import type { Invocation } from "./mod.ts";
import { commandFor } from "../../project/commands.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";

export function run({ operands: [name], flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln, project) => {
    await kiln.remove(name);
    const text = `Removed ${name}. To undo this, run: ${commandFor(project, ["restore"], name)}`;
    print(flags, { name, status: "removed" }, () => escapeControls(text));
  });
}
