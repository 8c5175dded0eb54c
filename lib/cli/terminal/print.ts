import { stringifyExact } from "../../json/exact.ts";
import { escapeControls } from "../../text/plain_text.ts";
import type { Flags } from "../arguments/flags.ts";

/** Prints `data` under `--json`, or else the text of `describe`, which must escape its controls. */
export function print(flags: Flags, data: unknown, describe: () => string): void {
  console.log(flags.json ? escapeControls(stringifyExact(data, 2)) : describe());
}
