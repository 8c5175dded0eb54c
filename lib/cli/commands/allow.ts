import { escapeControls } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { ALLOW_FLAG_NAMES } from "../arguments/flags.ts";
import { standingFrom } from "../arguments/settings.ts";
import { withKiln } from "../session.ts";
import { print } from "../terminal/print.ts";

export const command: Command = {
  operands: [],
  summary: "Approve scopes for every tool of this project; alone, list them",
  flags: ["project-dir", "personal", ...ALLOW_FLAG_NAMES, "json"],
  examples: ["--allow-read=. --allow-run=git", ""],
  run,
};

function run({ flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln) => {
    if (ALLOW_FLAG_NAMES.some((name) => flags[name])) await kiln.allow(standingFrom(flags));
    const allowed = kiln.allowed();
    print(flags, { allowed }, () => {
      if (allowed.length === 0) return "Nothing is approved for the whole project.";
      const lines = allowed.map((flag) => `  ${escapeControls(flag)}`);
      return ["Approved for every tool of this project:", ...lines].join("\n");
    });
  });
}
