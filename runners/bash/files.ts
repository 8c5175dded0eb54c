import { toUnixText } from "../../lib/text/normalize.ts";
import type { Program } from "../runner.ts";
import { type Outline, outlineOf } from "./outline.ts";

/** One file of a tool. */
export interface File {
  /** Relative to the project. */
  path: string;
  text: string;
  outline: Outline;
}

/** A tool's own file, then its captured ones. */
export function filesOf({ path = "tool.sh", source, files }: Program): File[] {
  const captured = Object.entries(files).filter(([other]) => other !== path);
  return [[path, source], ...captured].map(([path, source]) => {
    const text = toUnixText(source);
    return { path, text, outline: outlineOf(text) };
  });
}

export function functionsOf(files: File[]): string[] {
  return files.flatMap(({ outline }) => outline.functions.map(({ name }) => name.value));
}

/** The commands outside any function with which a file runs itself, such as `main "$@"`. */
export function selfCalls({ outline }: File, entryPoint: string): Outline["commands"] {
  return outline.commands.filter(({ node, inside }) =>
    inside === undefined && [entryPoint, "main"].includes(node.name?.value ?? "")
  );
}
