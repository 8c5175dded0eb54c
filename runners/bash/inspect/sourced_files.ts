import { posix } from "node:path";
import type { Command, Word, WordPart } from "unbash";
import type { ScriptOutline } from "./outline.ts";

/** One `source` or `.` command whose file can be told without running the script. */
export interface SourcedFile {
  word: Word;
  /** Relative to the project, likeliest first. */
  paths: string[];
}

/** Stands for the project while paths are worked out. No script can spell it. */
const PROJECT = "/\0";
/** Other sourced files, such as `.env`, are data: they need a `read` scope and are not copied. */
const SCRIPT = /\.(ba)?sh$/;

/** Follows the usual ways in which a script names the files beside it. */
export function findSourced(
  outline: ScriptOutline,
  file: { path: string; entryPath: string },
): SourcedFile[] {
  const entry = `${PROJECT}/${file.entryPath}`;
  const known = new Map<string, string | undefined>([
    ["0", entry],
    ["BASH_SOURCE", `${PROJECT}/${file.path}`],
    ["PWD", PROJECT],
  ]);

  function variable(name: string): string | undefined {
    if (known.has(name)) return known.get(name);
    // A sourced file may lean on the SCRIPT_DIR that the tool's own file has set.
    const inherited = file.path !== file.entryPath && /^(SCRIPT_?)?DIR$|^HERE$/i.test(name);
    return inherited ? posix.dirname(entry) : undefined;
  }

  function valueOf(node: Word | WordPart): string | undefined {
    switch (node.type) {
      case "Word":
      case "DoubleQuoted": {
        if (!node.parts) return (node as Word).value;
        const values = node.parts.map(valueOf);
        const value = values.includes(undefined) ? undefined : values.join("");
        // Assignments can double a value over and over.
        return value !== undefined && value.length < 4096 ? value : undefined;
      }
      case "Literal":
      case "SingleQuoted":
        return node.value;
      case "SimpleExpansion":
        return variable(node.text.slice(1));
      case "ParameterExpansion": {
        const value = node.prefix ? undefined : variable(node.parameter);
        if (!node.operation || node.operation.type === "Default") return value;
        return value && node.text.endsWith("%/*}") ? posix.dirname(value) : undefined;
      }
      case "CommandExpansion": {
        const first = node.script?.commands[0]?.command;
        const command = first?.type === "AndOr" ? first.commands[0] : first;
        return command?.type === "Command" ? outputOf(command) : undefined;
      }
    }
  }

  function outputOf({ name, args }: Command): string | undefined {
    if (name?.value === "pwd") return PROJECT;
    const last = args.at(-1);
    const path = last?.type === "Word" ? valueOf(last) : undefined;
    if (path === undefined) return undefined;
    if (name?.value === "dirname") return posix.dirname(path);
    return ["cd", "realpath", "readlink"].includes(name?.value ?? "") ? path : undefined;
  }

  const steps = [...outline.assignments, ...outline.commands.map(({ node }) => node)];
  return steps.sort((a, b) => a.pos - b.pos).flatMap((node) => {
    if (node.type === "Assignment") {
      known.set(node.name, node.value.type === "Word" ? valueOf(node.value) : undefined);
      return [];
    }
    if (node.name?.value !== "source" && node.name?.value !== ".") return [];
    const word = node.args.find((arg) => arg.text !== "--");
    if (word?.type !== "Word") return [];
    const path = valueOf(word);
    if (!path || !SCRIPT.test(path) || path.startsWith("~")) return [];
    const paths = [PROJECT, posix.dirname(`${PROJECT}/${file.path}`)]
      .map((folder) => posix.resolve(folder, path))
      .filter((found) => found.startsWith(`${PROJECT}/`))
      .map((found) => found.slice(PROJECT.length + 1));
    return [{ word, paths: [...new Set(paths)] }];
  });
}
