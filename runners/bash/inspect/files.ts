import { toUnixText } from "../../../lib/text/normalize.ts";
import type { Program } from "../../runner.ts";
import { outlineScript, type ScriptOutline } from "./outline.ts";

/** One file of a tool. */
export interface ScriptFile {
  /** Relative to the project. */
  path: string;
  text: string;
  outline: ScriptOutline;
}

/** Parses a tool's own file, then its captured ones. */
export function parseFiles({ path = "tool.sh", source, files }: Program): ScriptFile[] {
  const captured = Object.entries(files).filter(([other]) => other !== path);
  return [[path, source], ...captured].map(([path, source]) => {
    const text = toUnixText(source);
    return { path, text, outline: outlineScript(text) };
  });
}

export function functionNames(files: ScriptFile[]): string[] {
  return files.flatMap(({ outline }) => outline.functions.map(({ name }) => name.value));
}

/** The commands outside any function with which a file runs itself, such as `main "$@"`. */
export function callsOfEntry(file: ScriptFile, entryPoint: string): ScriptOutline["commands"] {
  return file.outline.commands.filter(({ node, inside }) =>
    inside === undefined && [entryPoint, "main"].includes(node.name?.value ?? "")
  );
}

/** The variable that holds an argument. `_` stands for what a variable's name cannot hold. */
export function variableFor(key: string): string {
  return `ARG_${key.replace(/\W/g, "_")}`;
}
