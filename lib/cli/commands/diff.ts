import type { FileDiff, Version } from "../../changes/diff.ts";
import { escapeControls } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { withKiln } from "../session.ts";
import { print } from "../terminal/print.ts";
import { paint } from "../terminal/style.ts";
import { colourDiff, diffOfFiles } from "../views/diff.ts";

export const command: Command = {
  operands: ["[ID]"],
  summary: "Show what a call changed; by default the latest",
  flags: DATA_FLAGS,
  examples: ["--json"],
  run,
};

function run({ operands: [id], flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln) => {
    const files: object[] = [];
    // Each file is printed as it comes, so that a large change is never all in memory.
    const call = await kiln.diff(id, (file) => {
      const { path, change, movedFrom } = file;
      if (flags.json) files.push({ path, change, moved_from: movedFrom, diff: describe(file) });
      else {
        const heading = `${change} ${/^[\w./-]+$/.test(path) ? path : JSON.stringify(path)}`;
        console.log(paint("bold", escapeControls(heading)));
        const body = escapeControls(describe(file));
        if (body) console.log(colourDiff(body));
      }
    });
    if (flags.json) print(flags, { ...call, files }, () => "");
  });
}

function describe({ before, after, movedFrom }: FileDiff): string {
  if (movedFrom) return `moved from ${JSON.stringify(movedFrom)}`;
  const [old, now] = [before, after].map((version) => version ? version.text : "");
  const hasText = old !== undefined && now !== undefined;
  const isPlain = [before, after].every((version) => !version || version.kind === "file");
  const isSameMode = !before || !after || before.mode === after.mode;
  return [
    !(hasText && isPlain && isSameMode) &&
    [before, after].flatMap((it) => it ? summarize(it) : []).join(" -> "),
    hasText && diffOfFiles(old, now),
  ].filter(Boolean).join("\n");
}

function summarize({ kind, mode, size }: Version): string {
  return `${kind}, mode ${mode.toString(8)}${kind === "file" ? `, ${size} bytes` : ""}`;
}
