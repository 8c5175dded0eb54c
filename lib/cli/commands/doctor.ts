import { count, escapeControls, indent } from "../../text/plain_text.ts";
import { settingsFrom } from "../arguments/settings.ts";
import type { Finding } from "../doctor/finding.ts";
import { examine } from "../doctor/findings.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";
import { paint } from "../terminal/style.ts";

export const command: Command = {
  operands: [],
  summary: "Check the project, catalog and sandbox, and run a tool in each language",
  flags: DATA_FLAGS,
  examples: [""],
  run,
};

const STYLES = { ok: "green", note: "yellow", problem: "red" } as const;

function run({ flags }: Invocation): Promise<number> {
  return withKiln(flags, async (kiln) => {
    const findings = await examine(kiln, settingsFrom(flags, "user"));
    const problems = findings.filter(({ status }) => status === "problem");
    const verdict = `${count(problems.length, "problem")} found.`;
    print(flags, { findings }, () => [...findings.map(findingText), "", verdict].join("\n"));
    if (problems.some(({ subject }) => subject === "catalog")) return 2;
    return problems.length > 0 ? 1 : 0;
  });
}

function findingText({ status, subject, detail, remedy }: Finding): string {
  const text = indent(escapeControls(remedy ? `${detail}\n${remedy}` : detail), " ".repeat(21));
  return paint(STYLES[status], status.padEnd(9)) + subject.padEnd(12) + text.trimStart();
}
