import type { Invocation } from "./mod.ts";
import { wholeNumber } from "../arguments/values.ts";
import { print } from "../terminal/print.ts";
import { attended, withKiln } from "../session.ts";
import { changeText } from "../views/change.ts";

export function run({ operands: [name, wanted], flags }: Invocation): Promise<void> {
  const revision = wanted === undefined ? undefined : wholeNumber("REVISION", wanted);
  return withKiln(flags, async (kiln) => {
    const change = await attended((context) => kiln.restore(name, revision, context));
    print(flags, change, () => changeText(change));
  });
}
