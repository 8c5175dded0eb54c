import { findOlderStores } from "../authoring/import/find_stores.ts";
import type { Settings } from "./settings.ts";

// Codex shows only the first line up front, so that line holds the essentials.
const WRITING = `Run code in a sandbox with run_code, and keep it as a typed tool with add_tool \
(Python, TypeScript, JavaScript, Bash, Ruby). Declare each file, host and program that it needs in \
permissions. Its file changes can be undone.
- Look first: list_tools with a query finds saved tools, and those of the user's other MCP servers. \
Call a saved tool by name, or through call_tool.
- Usual permissions: read ["."] to search; write ["."] to format, build or edit; write [".git"] \
and run ["git"] to commit; run ["go"] for a program with its toolchain; listen for tests that serve; net for hosts. \
.env is readable only if named. Ask for the least, and unsandboxed last of all.
- An error says what to change. A reply's "changes" has an id for undo_changes.
- Over 30 s needs timeout_ms. For minutes, use background, then get_result.
- Only the user can approve. If a reply gives a toolkiln command, show it to them, and never run it \
yourself.
- Keep secrets out of source and arguments. Declare env ["NAME"] and the host in net; the user runs \
\`toolkiln secret set NAME --host HOST\`.
Complete tools to learn from are the resources under toolkiln://examples/.`;

const READING = `toolkiln serves a read-only catalog of sandboxed tools: find them with list_tools \
and a query, and run them with call_tool.
The catalog may hold more tools than you were shown. For a long call, use background and then \
get_result. A "pending" tool waits for the user's approval: show the user the command in the reply, \
and never run that command yourself.`;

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
