import { oneLine } from "../../text/plain_text.ts";
import type { Invocation } from "./mod.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";

export function run({ operands: [name], flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln) => {
    const revoked = await kiln.revoke(name);
    const text = revoked ? `Revoked the approval of ${name}.` : `${name} had no approval.`;
    print(flags, { name, revoked }, () => oneLine(text));
  });
}
