import type { Tool as Definition } from "@modelcontextprotocol/server";
import { type JsonObject, stringifyExact } from "../json/exact.ts";
import type { Change, Context, Kiln, Tool } from "../kiln/kiln.ts";
import { LIMITS } from "../product/limits.ts";
import { type BuiltinArguments, builtinArguments } from "./builtin_arguments.ts";
import { withRemedies } from "./remedies.ts";

const PAGE = { plain: 100, searched: 10, bytes: LIMITS.inlineResultBytes - 1_000 };

/** The reply of any built-in but `call_tool`, whose reply is another tool's. */
export async function runBuiltin(
  kiln: Kiln,
  definition: Definition,
  { sent, context }: { sent: JsonObject; context: Context },
): Promise<object> {
  // An entry has two spellings, and the kiln knows both.
  if (definition.name === "add_tool") return withUsage(worded(await kiln.add(sent, context)));
  if (definition.name === "edit_tool") return worded(await kiln.edit(sent, context));

  const args = builtinArguments(definition, sent);
  if (definition.name === "list_tools") return listTools(kiln, args);
  if (definition.name === "view_source") return viewSource(kiln, args);
  if (definition.name === "restore_tool") {
    return worded(await kiln.restore(args.name, args.revision, context));
  }
  await kiln.remove(args.name);
  return { name: args.name, status: "removed" };
}

function worded({ remedies, ...change }: Change): Change {
  return {
    ...change,
    examples: change.examples?.map(({ remedies, ...report }) => (
      { ...report, error: withRemedies(report.error, remedies) || undefined }
    )),
    approval: withRemedies(change.approval, remedies) || undefined,
  };
}

/** Many clients do not show a tool that was added during the conversation. */
function withUsage(change: Change): object {
  const when = change.state === "ready" ? "Call it" : "Once it is approved, call it";
  const usage = `${when} by name or, if it is not in your tool list, through call_tool with ` +
    `{"name": "${change.name}", "arguments": {...}}.`;
  return { ...change, usage };
}

async function listTools(kiln: Kiln, { query, limit, offset }: BuiltinArguments): Promise<object> {
  const words = query?.trim();
  const found = words ? await kiln.search(words) : kiln.tools();
  const from = offset ?? 0;
  const tools = [];
  let bytes = 0;
  for (const tool of found.slice(from, from + (limit || (words ? PAGE.searched : PAGE.plain)))) {
    const row = { ...rowOf(tool), ...(words && await schemasOf(kiln, tool)) };
    bytes += new TextEncoder().encode(stringifyExact(row)).length + 1;
    if (bytes > PAGE.bytes && tools.length) break;
    tools.push(row);
  }
  const next = from + tools.length;
  return { tools, ...(next < found.length && { total: found.length, next_offset: next }) };
}

function rowOf({ name, state, revision, trusted, entry, problem }: Tool): object {
  if (!trusted) return { name, state };
  const { description, language } = entry ?? {};
  return { name, description, language, state, revision, problem };
}

async function schemasOf(kiln: Kiln, { name, trusted, entry }: Tool): Promise<object> {
  if (!trusted || !entry) return {};
  // A schema that cannot be inferred is explained when the tool is called.
  const input_schema = entry.input_schema ?? await kiln.schemaOf(name).catch(() => undefined);
  return { input_schema, output_schema: entry.output_schema };
}

function viewSource(kiln: Kiln, { name, revision, verbose }: BuiltinArguments): object {
  const viewed = kiln.view(name, revision);
  const { source, ...entry } = viewed.entry;
  const reply = { name, language: entry.language, source, revision: viewed.revision };
  return verbose ? { ...reply, entry, history: kiln.history(name) } : reply;
}
