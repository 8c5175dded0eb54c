import type { SkillsReport } from "../../kiln/kiln.ts";
import { count, oneLine } from "../../text/plain_text.ts";

export function skillsText({ skills, imported, skipped, removed }: SkillsReport): string {
  return [
    ...imported.flatMap(({ name, from, guessed, withheld }) => [
      `Imported ${name} from ${from}`,
      ...!guessed ? [] : [
        `  It declares no packages. Its imports suggest ${guessed.join(", ")} from PyPI` +
        (withheld ? `. If that is right, add them to its "dependencies".` : ": check these names."),
      ],
    ]),
    ...removed.map((name) => `Removed ${name}, as its script is gone`),
    ...skipped.map(({ from, reason }) => `Skipped ${from}: ${reason}`),
    `${count(imported.length, "tool")} imported from ${count(skills.length, "Skill")}, ` +
    `${skipped.length} skipped.`,
  ].map(oneLine).join("\n");
}
