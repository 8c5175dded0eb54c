import { attempt, Failure } from "../../../lib/errors/failure.ts";
import type { JsonObject } from "../../../lib/json/exact.ts";
import { isCommandInput } from "../../command/run.ts";
import { isProgramMain } from "./command.ts";
import { findEntry } from "./entry.ts";
import type { Tool } from "./parse.ts";
import { argumentOrder, takesPositional } from "./positional.ts";
import { scopesOf } from "./scope.ts";
import { withoutExports } from "./unexport.ts";

/**
 * Finds how to call code that is to run once. Throws if it does not parse. Its imports are not
 * checked here, since the loader refuses the same ones and can say what would mend them.
 */
export function inspectRun(
  tool: Tool,
  values: JsonObject,
): { tool: Tool; order?: (string | null)[] } {
  const scope = scopesOf(tool.files).get(tool.entry)!;
  const entry = attempt(() => findEntry(scope, tool.entryPoint));
  if (entry instanceof Failure || (isCommandInput(values) && isProgramMain(entry.node, scope))) {
    return { tool: { ...tool, isCommand: true } };
  }
  const properties = Object.fromEntries(Object.keys(values).map((name) => [name, {}]));
  if (takesPositional(entry, tool.entryPoint, { properties })) {
    return { tool: { ...tool, isPositional: true }, order: argumentOrder(tool) };
  }
  const [file, ...others] = tool.files;
  const source = others.length === 0 && withoutExports(file.source, scope.tree);
  return { tool: source ? { ...tool, files: [{ ...file, source }] } : tool };
}
