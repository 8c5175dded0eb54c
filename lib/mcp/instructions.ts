import { findOlderStores } from "../authoring/import/find_stores.ts";
import type { Settings } from "./settings.ts";

const WRITING = `toolkiln lets you write your own tools, call them, fix them and keep them for \
later conversations, in Python, TypeScript, JavaScript, Bash or Ruby.
1. Look first: list_tools with a query. The catalog may hold more tools than you were shown.
2. add_tool saves one. Give it examples, and it is tried in the same step.
3. Call it by name, or through call_tool if it is not in your tool list yet.
4. An error says what to change: edit_tool. restore_tool undoes a change or a removal.
Each tool runs in a sandbox with only the permissions that it declares. Declare the least that it \
needs. Only the user can approve them: when a tool is "pending", show the user the command in the \
reply, and never run that command yourself. Keep secrets out of source and arguments: declare an \
env permission, and have the user run \`toolkiln secret set NAME\`.
The resources under toolkiln://examples/ are complete tools to learn from.`;

const READING = `toolkiln serves a catalog of tools, each in a sandbox. It is read-only here: no \
tool can be added or changed. The catalog may hold more tools than you were shown: find them with \
list_tools and a query, and run them with call_tool. A "pending" tool waits for the user's \
approval: show the user the command in the reply, and never run that command yourself.`;

const NO_PROJECT = `There is no project here, so this is the user's personal catalog and relative \
paths in permissions are refused: use absolute paths or ~. For a project, the user starts toolkiln \
with --project-dir.`;

const NOT_SAVED = "Nothing is saved: tools last only until this server stops.";

const OLDER_STORE = `This project has tools of dangerzone-mcp or diy-tools-mcp. If the catalog \
lacks them, the user can bring them over with \`toolkiln import\`.`;

/** What a client tells its model about this server. Clients cut it at 2 KB. */
export function instructionsFor({ project: { root }, options }: Settings): string {
  const { readOnly, noPersist } = options;
  return [
    readOnly ? READING : WRITING,
    !root && NO_PROJECT,
    noPersist && NOT_SAVED,
    root && !noPersist && !readOnly && findOlderStores(root).length > 0 && OLDER_STORE,
  ].filter(Boolean).join("\n");
}
