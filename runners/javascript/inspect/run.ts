import { attempt, Failure } from "../../../lib/errors/failure.ts";
import { findEntry } from "./entry.ts";
import type { InspectOptions } from "../../runner.ts";
import { inspect } from "./inspect.ts";
import { parse, type Tool } from "./parse.ts";
import { Scope } from "./scope.ts";

/** Checks code that is to run once, and tells whether it is a script with no entry point. */
export function checkRun(tool: Tool, project: InspectOptions["project"]): { isScript: boolean } {
  const found = attempt(() => inspect(tool, { schema: { type: "object" }, project }));
  if (!(found instanceof Failure)) return { isScript: found.callStyle === "command" };
  inspect({ ...tool, isCommand: true }, { project });
  const file = tool.files.find(({ path }) => path === tool.entry)!;
  const entry = attempt(() => findEntry(new Scope(file.path, parse(file), new Map()), "main"));
  if (entry instanceof Failure) return { isScript: true };
  throw found;
}
