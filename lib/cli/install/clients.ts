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
  /** What it expands to the open project, where it would start a project's servers elsewhere. */
  projectVariable?: string;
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
    userFile: ({ settings }) => [settings, "Claude", "claude_desktop_config.json"],
    key: "mcpServers",
    desktop: true,
  },
  "codex": {
    title: "Codex",
    userFile: ({ home, env }) => [env("CODEX_HOME") || `${home}/.codex`, "config.toml"],
    projectFile: ".codex/config.toml",
    key: "mcp_servers",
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
    userFile: ({ home }) => [home, ".gemini", "settings.json"],
    projectFile: ".gemini/settings.json",
    key: "mcpServers",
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
    userFile: ({ home }) => [home, ".codeium", "windsurf", "mcp_config.json"],
    key: "mcpServers",
    desktop: true,
  },
};
