import { globSync } from "node:fs";
import { join } from "node:path";
import { tryStat } from "../../files/stat.ts";

/** The folders in which clients keep their settings. */
export interface Places {
  home: string;
  /** The platform's folder for the settings of desktop programs. */
  settings: string;
  env(name: string): string | undefined;
}

export interface Client {
  title: string;
  /** The user's own file, as the steps of its path. */
  userFile(places: Places): string[];
  /** The file that a project shares, if the client reads one. */
  projectFile?: string;
  /** The key under which the file lists servers. */
  key: string;
  /** Further fields that a server must have. */
  fields?: Record<string, string>;
  /** It is not started from a shell, so its servers get neither the user's PATH nor the project. */
  desktop?: boolean;
  /** It starts servers outside the project, but expands this variable to the project's path. */
  projectVariable?: string;
  /** Its file holds the program and its arguments as one list, and names `env` "environment". */
  commandAsList?: boolean;
  /** What else the user must do before the client runs the server's tools. */
  advice?: string;
}

export const CLIENTS: Record<string, Client> = {
  "claude-code": {
    title: "Claude Code",
    userFile: ({ home, env }) => [env("CLAUDE_CONFIG_DIR") || home, ".claude.json"],
    projectFile: ".mcp.json",
    key: "mcpServers",
  },
  "claude-desktop": {
    title: "Claude Desktop",
    userFile: ({ settings, env }) => [
      packagedClaudeFolder(env("LOCALAPPDATA")) ?? settings,
      "Claude",
      "claude_desktop_config.json",
    ],
    key: "mcpServers",
    desktop: true,
  },
  "codex": {
    title: "Codex",
    userFile: ({ home, env }) => [env("CODEX_HOME") || `${home}/.codex`, "config.toml"],
    projectFile: ".codex/config.toml",
    key: "mcp_servers",
    advice: "Codex reads a project's file only in a folder that you trust. `codex exec` also " +
      'needs default_tools_approval_mode = "approve" under [mcp_servers.toolkiln].',
  },
  "copilot": {
    title: "Copilot CLI",
    userFile: ({ home, env }) => [env("COPILOT_HOME") || `${home}/.copilot`, "mcp-config.json"],
    projectFile: ".mcp.json",
    key: "mcpServers",
    advice: "`copilot -p` also needs --allow-tool toolkiln.",
  },
  "cursor": {
    title: "Cursor",
    userFile: ({ home }) => [home, ".cursor", "mcp.json"],
    projectFile: ".cursor/mcp.json",
    key: "mcpServers",
    desktop: true,
    projectVariable: "${workspaceFolder}",
  },
  "gemini": {
    title: "Gemini CLI",
    userFile: ({ home, env }) => [env("GEMINI_CLI_HOME") || home, ".gemini", "settings.json"],
    projectFile: ".gemini/settings.json",
    key: "mcpServers",
    advice: "Gemini CLI starts servers only in a folder that you trust.",
  },
  "opencode": {
    title: "opencode",
    userFile: ({ home, env }) => [
      env("XDG_CONFIG_HOME") || `${home}/.config`,
      "opencode",
      "opencode.json",
    ],
    projectFile: "opencode.json",
    key: "mcp",
    fields: { type: "local" },
    commandAsList: true,
  },
  "vscode": {
    title: "VS Code",
    userFile: ({ settings }) => [settings, "Code", "User", "mcp.json"],
    projectFile: ".vscode/mcp.json",
    key: "servers",
    fields: { type: "stdio" },
    desktop: true,
  },
  "windsurf": {
    title: "Windsurf",
    // Its later releases are named Devin Desktop, and keep their settings elsewhere.
    userFile({ home }): string[] {
      const devin = join(home, ".config", "devin");
      return [tryStat(devin) ? devin : join(home, ".codeium", "windsurf"), "mcp_config.json"];
    },
    key: "mcpServers",
    desktop: true,
  },
};

/** Windows gives the MSIX build of Claude Desktop a settings folder of its own. */
function packagedClaudeFolder(localAppData: string | undefined): string | undefined {
  if (!localAppData) return undefined;
  const [folder] = globSync("Packages/Claude_*", { cwd: localAppData });
  return folder && join(localAppData, folder, "LocalCache", "Roaming");
}
