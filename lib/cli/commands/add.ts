import type { JsonObject } from "../../json/exact.ts";
import type { Invocation } from "../command_table.ts";
import { print } from "../print.ts";
import { attended, withKiln } from "../session.ts";
import { entryFrom } from "../tool_file.ts";
import { changeText } from "../views/change.ts";

export function run({ operands: [file], flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln, project) => {
    const { defaults, stated } = await entryFrom(file, flags, project);
    const entry: JsonObject = { ...defaults, ...stated };
    const exists = flags.replace && kiln.tools().some(({ name }) => name === entry.name);
    const change = await attended((context) =>
      exists ? kiln.edit(stated, context) : kiln.add(entry, context)
    );
    print(flags, change, () => changeText(change));
  });
}
