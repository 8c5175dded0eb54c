import type { Project } from "./project.ts";
import { ownCommand } from "../product/installation.ts";
import { shellJoin } from "../text/shell_join.ts";

/** Writes a command on this catalog that works in any folder. `words` are its name and its flags. */
export function commandFor({ root, state }: Project, words: string[], operand?: string): string {
  // A client may give the server a state folder that the user's terminal knows nothing of.
  const moved = Deno.env.get("TOOLKILN_HOME") && Deno.build.os !== "windows";
  const operands = operand === undefined ? [] : [operand];
  const flags = [...words.slice(1), ...(root ? ["--project-dir", root] : ["--personal"])];
  return shellJoin([
    ...(moved ? ["env", `TOOLKILN_HOME=${state}`] : []),
    ...ownCommand(),
    ...words[0].split(" "),
    ...(operand?.startsWith("-") ? [...flags, "--", operand] : [...operands, ...flags]),
  ]);
}
