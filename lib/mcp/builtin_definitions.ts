import type { Tool } from "@modelcontextprotocol/server";

// These texts are the agent's only manual. Clients cut each at 2 KB, and all of the definitions
// are sent with every conversation, so together they stay within 8 KB.

const ADD = `Save a new tool. Its source defines main and returns JSON data:
python: def main(city: str, days: int = 3): (arguments as keywords; may be async)
typescript: export async function main({ city }: { city: string }, context) {
javascript: the same, untyped. Both run on Deno: fetch and node: modules work
ruby: def main(city:, days: 3)
bash: a script under set -e. Arguments are $ARG_city, and JSON in $1. Stdout is the result
Prints become logs; to fail, throw. Each call starts clean, in the project folder, with no stdin.
SANDBOX: a tool has only its temp folder ($TMPDIR). Every other file (the project's too), host or variable \
must be in permissions. A tool that asks for any, or for dependencies, is "pending" until the \
user approves.
Helpers: progress(done, total, message); call(name, args) returns another tool's result; return \
image(bytes, mime_type), by itself, to show a picture. JS: context.progress, await context.call, \
context.image. Python: from toolkiln import progress, call, image (no await). Ruby: plain methods. \
Bash: progress 1 2 text, call NAME JSON, image FILE. For any MCP \
content, return {"$content": [blocks]}.`;

const EDIT = `Change a tool. Send only what changes: edits for part of the source, or any field \
of add_tool to replace it whole (so list all permissions that it should have; null clears a \
field). The change is checked and the examples run first; if that fails, the tool stays as it was.`;

type Schema = { type: string; [keyword: string]: unknown };

const text = (description: string): Schema => ({ type: "string", description });
const texts = (description: string): Schema => (
  { type: "array", items: { type: "string" }, description }
);
const NAME = { type: "string" };

const ENTRY_FIELDS: Record<string, Schema> = {
  name: text("Letters, digits, _ and -; at most 48"),
  description: text("What it does and returns, for whoever picks it later"),
  language: {
    type: "string",
    enum: ["python", "typescript", "javascript", "bash", "ruby"],
    description: "Default python",
  },
  source: text("The code"),
  source_path: text("In place of source: a project file to copy in"),
  watch: { type: "boolean", description: "Reload source_path when it is saved" },
  input_schema: {
    type: "object",
    description: "JSON Schema of the arguments, with an object root. Leave it out to infer it " +
      "from Python hints or TypeScript types; give it for plain JavaScript, Bash and Ruby",
  },
  output_schema: { type: "object", description: "JSON Schema that the result must match" },
  examples: {
    type: "array",
    items: { type: "object" },
    description: 'Each {"arguments": {...}, "result": expected (optional)}. They run now and at ' +
      "each edit, and the reply shows the results. A failure refuses the change",
  },
  permissions: {
    type: "object",
    properties: {
      read: texts("Files or folders: in the project, absolute, or under ~"),
      write: texts('Includes read. Name a subfolder or files, not "."'),
      net: texts("host, host:port or *.domain"),
      env: texts("Names of variables and secrets"),
      run: texts('Programs to start, such as git (which needs read ".")'),
      tools: texts("Tools that it calls"),
      unsandboxed: { type: "boolean", description: "Last resort: the user's full access" },
    },
  },
  dependencies: texts('npm or PyPI packages that it imports, such as "zod@4" or "pandas>=2"'),
  entry_point: text("Default main"),
  call_style: {
    type: "string",
    enum: ["keywords", "object"],
    description: "Python, Ruby: object passes all arguments as one dict. Usually left out",
  },
  timeout_ms: { type: "integer", description: "100 to 300000" },
  memory_mb: { type: "integer", description: "Default 512" },
  keep_alive: { type: "boolean", description: "Keep module state between calls" },
};

/** `edit_tool` takes the same fields, and need not explain them again. */
const BARE_FIELDS = JSON.parse(
  JSON.stringify(
    ENTRY_FIELDS,
    (key, value) => key === "description" && typeof value === "string" ? undefined : value,
  ),
);

function takes(properties: Record<string, Schema>, required?: string[]): Tool["inputSchema"] {
  return { type: "object", properties, ...(required && { required }) } as Tool["inputSchema"];
}

const LOOKS = { readOnlyHint: true, openWorldHint: false };
/** A change runs the examples, which may do whatever the tool was granted. */
const RUNS_CODE = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };

export const BUILTIN_DEFINITIONS: Tool[] = [
  {
    name: "add_tool",
    description: ADD,
    inputSchema: takes(ENTRY_FIELDS, ["name", "description"]),
    annotations: { ...RUNS_CODE, destructiveHint: false },
  },
  {
    name: "edit_tool",
    description: EDIT,
    inputSchema: takes({
      ...BARE_FIELDS,
      edits: {
        type: "array",
        items: takes({ old: { type: "string" }, new: { type: "string" } }, ["old", "new"]),
        description: "Replacements in the source. Each old must occur exactly once",
      },
      expected_revision: { type: "integer", description: "Refuse if it is at another revision" },
    }, ["name"]),
    annotations: RUNS_CODE,
  },
  {
    name: "remove_tool",
    description: "Remove a tool and its approval. restore_tool brings the tool back.",
    inputSchema: takes({ name: NAME }, ["name"]),
    annotations: { ...RUNS_CODE, idempotentHint: true, openWorldHint: false },
  },
  {
    name: "restore_tool",
    description: "Put a tool back to an earlier revision, or undo its removal.",
    inputSchema: takes({
      name: NAME,
      revision: { type: "integer", description: "Default: the one before" },
    }, ["name"]),
    annotations: RUNS_CODE,
  },
  {
    name: "list_tools",
    description: "List the catalog's tools, which may be more than your tool list shows. With a " +
      "query: the best matches first, with their schemas. state is ready, pending (the user must " +
      "approve) or invalid.",
    inputSchema: takes({
      query: text("Words for what the tool should do"),
      limit: { type: "integer", description: "Default 100, or 10 with a query" },
      offset: { type: "integer", description: "The next_offset of the last reply" },
    }),
    annotations: LOOKS,
  },
  {
    name: "view_source",
    description: "Show a tool's source.",
    inputSchema: takes({
      name: NAME,
      revision: { type: "integer", description: "Default: the current one" },
      verbose: { type: "boolean", description: "Add the rest of the entry, and its history" },
    }, ["name"]),
    annotations: LOOKS,
  },
  {
    name: "call_tool",
    description: "Call any tool in the catalog, even one just added or not in your tool list.",
    inputSchema: takes({
      name: NAME,
      arguments: { type: "object", description: "As the tool's input schema says" },
    }, ["name"]),
    annotations: RUNS_CODE,
  },
];

/** The built-ins that change the catalog. A read-only server has none of them. */
export const CHANGING: ReadonlySet<string> = new Set([
  "add_tool",
  "edit_tool",
  "remove_tool",
  "restore_tool",
]);
