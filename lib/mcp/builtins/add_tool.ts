import { advertisedFields } from "../../catalog/entry.ts";
import { defineBuiltin, RUNS_CODE } from "./builtin.ts";
import { describeChange } from "./change_reply.ts";
import { entryParameters } from "./parameters.ts";

const DESCRIPTION =
  `Save a sandboxed tool for later calls. Its source defines main and returns JSON data:
python: def main(city: str, days: int = 3): (may be async)
typescript: export async function main({ city }: { city: string }, context) {
javascript: the same, untyped. Both run on Deno: fetch and node: modules work
ruby: def main(city:, days: 3)
bash: a script under set -e. Arguments are $ARG_city, and JSON in $1. Stdout is the result
A command-line script works as it is, and its options become the arguments.
Prints become logs; to fail, throw. Each call starts clean, in the project folder.
A tool has only $TMPDIR. Every other file (the project's too), host, variable and non-system program \
must be in permissions. With any, or with dependencies, it is "pending" until the user approves.
Helpers: progress(done, total, message); call(name, args) returns another tool's result; return \
image(bytes, mime_type), by itself, to show a picture. JS: context.progress, await context.call, \
context.image. Python: from toolkiln import progress, call, image (no await). Ruby: plain methods. \
Bash: progress 1 2 text, call NAME JSON, image FILE. For any MCP content, return {"$content": [blocks]}.`;

export const addTool = defineBuiltin({
  name: "add_tool",
  description: DESCRIPTION,
  annotations: { ...RUNS_CODE, destructiveHint: false },
  changesCatalog: true,
  parameters: entryParameters({
    ...advertisedFields(),
    from_run: {
      type: "string",
      description: "In place of source: the run of a run_code reply, with its permissions",
    },
    personal: { type: "boolean", description: "Offer it in all of the user's projects" },
  }, ["name", "description"]),
  async run(entry, kiln, context) {
    const change = describeChange(await kiln.add(entry, context));
    // Many clients do not show a tool that was added during the conversation.
    const when = change.state === "ready" ? "Call it" : "Once it is approved, call it";
    const usage = `${when} by name or, if it is not in your tool list, through call_tool with ` +
      `{"name": "${change.name}", "arguments": {...}}.`;
    return { data: { ...change, usage } };
  },
});
