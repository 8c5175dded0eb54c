import type { Invocation } from "../command_table.ts";
import { wholeNumber } from "../misuse.ts";
import { print } from "../print.ts";
import { attended, withKiln } from "../session.ts";
import { changeText } from "../views/change.ts";

export function run({ operands: [name, wanted], flags }: Invocation): Promise<void> {
  const revision = wanted === undefined ? undefined : wholeNumber("REVISION", wanted);
  return withKiln(flags, async (kiln) => {
    const change = await attended((context) => kiln.restore(name, revision, context));
    print(flags, change, () => changeText(change));
  });
}
