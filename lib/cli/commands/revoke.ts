import { oneLine } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";

export const command: Command = {
  operands: ["NAME"],
  summary: "Withdraw a tool's approval",
  flags: DATA_FLAGS,
  examples: ["report"],
  run,
};

function run({ operands: [name], flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln) => {
    const revoked = await kiln.revoke(name);
    const text = revoked ? `Revoked the approval of ${name}.` : `${name} had no approval.`;
    print(flags, { name, revoked }, () => oneLine(text));
  });
}
