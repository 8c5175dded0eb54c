import { resolve } from "node:path";
import { DECLARED_KINDS } from "../../permissions/kinds.ts";
import type { Project } from "../../project/project.ts";
import type { ImportReport } from "../../kiln/kiln.ts";
import { count, escapeControls, oneLine } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS, type Flags, flagsUnder } from "../arguments/flags.ts";
import { commandFor } from "../../project/commands.ts";
import { print } from "../terminal/print.ts";
import { hasUser, withKiln } from "../session.ts";
import { skillsText } from "../views/skills.ts";
import { approveTogether } from "./approve.ts";

export const command: Command = {
  operands: ["[PATH]"],
  summary: "Import Skills, or the tools of dangerzone-mcp or diy-tools-mcp",
  flags: [...DATA_FLAGS, ...flagsUnder("Permissions that it declares")],
  examples: ["~/.claude/skills", "skills/report --write out", "", "../old/functions"],
  run,
};

async function run({ operands: [path], flags }: Invocation): Promise<number | void> {
  const { findSkills } = await import("../../authoring/import/skill_folder.ts");
  const skills = path ? findSkills(resolve(path)) : [];
  if (skills.length > 0) return await importSkills(skills, flags);
  return await withKiln(flags, async (kiln, project) => {
    const report = await kiln.import(path && resolve(path));
    print(flags, report, () => reportText(report, project));
  });
}

/** One question covers the scripts of all the Skills. */
function importSkills(folders: string[], flags: Flags): Promise<number> {
  const permissions = Object.fromEntries(
    DECLARED_KINDS.flatMap((kind) => flags[kind] === undefined ? [] : [[kind, flags[kind]]]),
  );
  return withKiln(flags, async (kiln, project) => {
    const report = await kiln.importSkills(folders, permissions);
    print(flags, report, () => skillsText(report));
    const pending = report.imported.map(({ name }) => name)
      .filter((name) => kiln.tool(name).state === "pending");
    if (pending.length === 0) return 0;
    // Some CI systems give a job a terminal at which nobody sits.
    if (hasUser() && !Deno.env.get("CI")) return await approveTogether(pending, kiln);
    const approve = commandFor(project, ["approve", "--all"]);
    console.error(`\nTo review and approve ${count(pending.length, "tool")}:\n\n  ${approve}`);
    return 0;
  });
}

function reportText({ imported, skipped }: ImportReport, project: Project): string {
  const lines = [
    ...imported.map(({ name, from, renamedFrom }) =>
      `Imported ${name} from ${from}` + (renamedFrom ? `, renamed from ${renamedFrom}` : "")
    ),
    ...skipped.map(({ from, reason }) => `Skipped ${from}: ${reason}`),
    `${count(imported.length, "tool")} imported, ${skipped.length} skipped.`,
  ].map(oneLine);
  if (imported.length === 0) return lines.join("\n");
  return escapeControls([
    ...lines,
    "",
    "Imported tools are pending, and declare no permissions. Give each one that needs files, the",
    `network, variables or programs its "permissions" in ${project.catalog},`,
    'such as {"read": ["data"], "net": ["api.github.com"]}. Then review and approve them:',
    "",
    `  ${commandFor(project, ["approve", "--all"])}`,
  ].join("\n"));
}
