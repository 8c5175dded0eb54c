import type { Tool } from "../../kiln/kiln.ts";
import { escapeControls } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { DATA_FLAGS } from "../arguments/flags.ts";
import { print } from "../terminal/print.ts";
import { withKiln } from "../session.ts";
import { type Cell, table } from "../terminal/table.ts";
import { permissionsText, STATE_STYLES } from "../views/entry.ts";

export const command: Command = {
  operands: ["[QUERY]"],
  summary: "List the tools, with state and permissions",
  flags: DATA_FLAGS,
  examples: ["", "csv --json"],
  run,
};

const HEADINGS = ["NAME", "STATE", "LANGUAGE", "PERMISSIONS", "DESCRIPTION"];

function run({ operands: [query], flags }: Invocation): Promise<void> {
  return withKiln(flags, async (kiln, { catalog }) => {
    const tools = query ? await kiln.search(query) : kiln.tools();
    print(flags, { tools: tools.map(summaryOf) }, () => {
      if (tools.length > 0) return table(HEADINGS, tools.map(rowOf));
      if (query) return escapeControls(`No tool matches "${query}".`);
      if (flags["no-persist"]) return "No tools: --no-persist reads no catalog.";
      return escapeControls(
        `No tools in ${catalog}. Ask your agent for one, or see toolkiln add --help.`,
      );
    });
  });
}

function summaryOf({ name, state, revision, personal, entry, problem }: Tool): object {
  const { description, language, permissions = {} } = entry ?? {};
  return {
    name,
    description,
    language,
    state,
    revision,
    permissions,
    problem,
    ...personal && { personal },
  };
}

function rowOf({ name, state, personal, entry, problem }: Tool): Cell[] {
  const permissions = entry?.permissions;
  return [
    { text: personal ? `${name} (personal)` : name, style: "bold" },
    { text: state, style: STATE_STYLES[state] },
    entry?.language ?? "-",
    entry
      ? { text: permissionsText(permissions), style: permissions?.unsandboxed ? "red" : undefined }
      : "-",
    entry?.description ?? problem ?? "",
  ];
}
