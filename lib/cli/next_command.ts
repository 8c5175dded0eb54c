import type { Project } from "../catalog/project.ts";
import { ownCommand } from "../self.ts";
import { shellWords } from "../shell_words.ts";

/** A command on this catalog that works as pasted, in any folder. */
export function commandFor({ root }: Project, command: string, operand?: string): string {
  const catalog = root ? ["--project-dir", root] : ["--personal"];
  const operands = operand === undefined
    ? []
    : operand.startsWith("-")
    ? ["--", operand]
    : [operand];
  return shellWords([...ownCommand(), command, ...catalog, ...operands]);
}
