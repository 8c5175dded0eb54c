import { toUnixText } from "../../../lib/text/normalize.ts";
import type { Program } from "../../runner.ts";

/** A tool's own file, then its captured ones, as path and text. */
export function sourcesOf({ path = "tool.rb", source, files }: Program): [string, string][] {
  const captured = Object.entries(files).filter(([other]) => other !== path);
  return [[path, source], ...captured].map((
    [path, text],
  ) => [path, toUnixText(text).toWellFormed()]);
}
