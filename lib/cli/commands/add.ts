import { Failure } from "../../errors/failure.ts";
import type { JsonObject } from "../../json/exact.ts";
import { personalProject } from "../../project/project.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS, flagsUnder } from "../arguments/flags.ts";
import { print } from "../terminal/print.ts";
import { attended, withKiln } from "../session.ts";
import { entryFrom } from "../tool_file/entry.ts";
import { changeText } from "../views/change.ts";

export const command: Command = {
  operands: ["FILE"],
  summary: "Add a source file or a JSON entry; - reads an entry from stdin",
  flags: [...DATA_FLAGS, ...flagsUnder("The tool", "Permissions that it declares")],
  examples: ["tools/square.py", "tools/report.ts --read data --write out --watch", "entry.json"],
  run,
};

function run({ operands: [file], flags }: Invocation): Promise<void> {
  const { personal = false } = flags;
  // A personal tool is tried in the current project, which is what its relative scopes will mean.
  return withKiln({ ...flags, personal: undefined }, async (kiln, project) => {
    const catalog = personal ? personalProject(project) : project;
    const place = { project: catalog, kiln, isKept: !flags["read-only"] && !flags["no-persist"] };
    const { defaults, stated } = await entryFrom(file, flags, place);
    const entry: JsonObject = { ...defaults, ...stated, ...personal && { personal } };
    const replaces = flags.replace &&
      kiln.tools().some((tool) =>
        tool.name === entry.name && (tool.personal === personal || !project.root)
      );
    const change = await attended((context) =>
      replaces ? kiln.edit(stated, context) : kiln.add(entry, context)
    ).catch((error) => {
      // The core's messages name the fields of an entry, which a source file does not have.
      if (
        defaults && error instanceof Failure && error.code === "invalid" && !error.remedies.length
      ) {
        error.message +=
          "\nFor a source file, fields are flags, such as --schema. See toolkiln add --help.";
      }
      throw error;
    });
    print(flags, change, () => changeText(change));
  });
}
