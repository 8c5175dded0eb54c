import { delimiter, isAbsolute, join } from "node:path";
import { findGitFolders, findGitSettings } from "../../git/repository.ts";
import type { Project } from "../../project/project.ts";
import { PROTECTED_NAMES } from "../../sandbox/scopes/names.ts";

export type Environment = Record<string, string>;

/** Programs that keep settings in a folder of this name, under each of the config folders. */
const CONFIG_SUBFOLDERS = [
  ...["git", "pip", "uv", "fish", "nushell", "direnv", "autostart", "systemd", "environment.d"],
  ...["Claude", "Code", "Cursor", "cursor", "devin", "opencode", "github-copilot", ".copilot"],
];
const CONFIG_FOLDERS_IN_HOME = [".config", "Library/Application Support", "AppData/Roaming"];
const CONFIG_FOLDER_VARIABLES = ["XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "APPDATA", "VSCODE_APPDATA"];
const IN_HOME = [".pip", ".local/lib", "Library/LaunchAgents"];
/** Copilot starts the hooks, servers and extensions that these name. */
const IN_DOT_GITHUB = ["agents", "copilot", "extensions", "hooks", "lsp.json", "mcp.json"];
const ZSH_FILES = PROTECTED_NAMES.filter((name) => name.startsWith(".z"));

/** Each variable that moves settings, and where they then lie beneath the path that it names. */
const MOVED_BY: Record<string, string[]> = {
  CLAUDE_CONFIG_DIR: ["."],
  CODEX_HOME: ["."],
  COPILOT_HOME: ["."],
  CURSOR_CONFIG_DIR: ["."],
  GEMINI_CLI_HOME: [".gemini"],
  GEMINI_CLI_SYSTEM_DEFAULTS_PATH: ["."],
  GEMINI_CLI_SYSTEM_SETTINGS_PATH: ["."],
  OPENCODE_CONFIG: ["."],
  OPENCODE_CONFIG_DIR: ["."],
  VSCODE_EXTENSIONS: ["."],
  VSCODE_PORTABLE: ["."],

  BASH_ENV: ["."],
  DIRENV_CONFIG: ["."],
  ENV: ["."],
  ZDOTDIR: ZSH_FILES,

  GIT_COMMON_DIR: ["."],
  GIT_DIR: ["."],
  GIT_EXEC_PATH: ["."],
  GIT_TEMPLATE_DIR: ["."],

  NPM_CONFIG_GLOBALCONFIG: ["."],
  NPM_CONFIG_PREFIX: ["etc/npmrc"],
  NPM_CONFIG_USERCONFIG: ["."],
  PIP_CONFIG_FILE: ["."],
  PYTHONSTARTUP: ["."],
  PYTHONUSERBASE: ["lib"],
  UV_CONFIG_FILE: ["."],
};

/**
 * The settings of clients, editors, shells, Git and installers, through which a tool could have
 * the user run its code. The usual place stays listed when a variable moves it, because the user's
 * other terminals may not have that variable.
 */
export function findSettings({ root, home }: Project, environment: Environment): string[] {
  // npm reads its variables in any letter case, and Windows all of them.
  const pathsIn = (variable: string): string[] =>
    Object.entries(environment)
      .filter(([name]) => name.toUpperCase() === variable)
      .flatMap(([, value]) => variable.endsWith("_DIRS") ? value.split(delimiter) : value)
      .map((path) => path.replace(/^(~|\$HOME)(?=[\\/]|$)/, () => home))
      // `ENV=production` is a word, and not the path of a shell's start-up file.
      .filter((path) => isAbsolute(path) || path !== "" && variable !== "ENV")
      .map((path) => isAbsolute(path) ? path : join(root ?? home, path));
  const configFolders = [
    ...within([home], CONFIG_FOLDERS_IN_HOME),
    ...CONFIG_FOLDER_VARIABLES.flatMap(pathsIn),
  ];
  const configs = [
    join(home, ".gitconfig"),
    "/etc/gitconfig",
    ...within(configFolders, ["git/config"]),
    ...["GIT_CONFIG", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].flatMap(pathsIn),
  ];
  const repository = root ? Object.values(findGitFolders(join(root, ".git"))) : [];
  return [
    ...within(root ? [root, home] : [home], PROTECTED_NAMES),
    ...within([home], IN_HOME),
    ...within(root ? [join(root, ".github")] : [], IN_DOT_GITHUB),
    ...within(configFolders, CONFIG_SUBFOLDERS),
    ...Object.entries(MOVED_BY).flatMap(([variable, names]) => within(pathsIn(variable), names)),
    ...repository,
    ...findGitSettings(root, { home, configs }),
    // Setting a variable to /dev/null is the usual way to turn a config file off.
  ].filter((path) => path !== "/dev/null");
}

function within(folders: string[], names: string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => join(folder, name)));
}
