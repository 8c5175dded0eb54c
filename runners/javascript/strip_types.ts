import type { ToolFile } from "./messages.ts";

type NodeModule = Pick<typeof import("node:module"), "stripTypeScriptTypes">;

const MAP_COMMENT = "//# sourceMappingURL=data:application/json;base64,";

/** Splits a transpiler's output from the map at its end. */
export function splitMap(output: string): ToolFile {
  const at = output.lastIndexOf(MAP_COMMENT);
  return { code: output.slice(0, at), map: output.slice(at + MAP_COMMENT.length) };
}

/** Uses the transpiler that is built into Deno, which costs nothing to load. */
export function stripTypes(source: string, { stripTypeScriptTypes }: NodeModule): ToolFile {
  const options = { mode: "transform", sourceMap: true };
  return splitMap(stripTypeScriptTypes(source, options as object));
}
