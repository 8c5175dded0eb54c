/** Whoever can write one of these can run code as the user, or give themselves wider flags. */
export const PROTECTED_NAMES = [
  // Git, SSH and the tools that run when the user enters a folder.
  ...[".git", ".gitconfig", ".husky", ".ssh", ".envrc", ".npmrc"],
  // MCP clients and editors.
  ...[".mcp.json", ".claude", ".claude.json", ".codex", ".cursor", ".gemini", ".codeium"],
  ...[".copilot", ".devin", ".windsurf", ".opencode", "opencode.json", "opencode.jsonc"],
  ...[".vscode", ".idea"],
  // Shell start-up files.
  ...[".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases"],
  ...[".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".cshrc", ".tcshrc", ".kshrc"],
  ".login",
];

const PROTECTED = new Set(PROTECTED_NAMES);
/** `.env`, `.env.local`, `.env-prod` and `prod.env`. */
const DOTENV = /^\.env([._-]|$)|\.env$/;
const DOTENV_SAMPLE = /(^|[._-])(example|sample|template)([._-]|$)/;
const PASSWORD_FILES = new Set([".netrc", "_netrc", ".pypirc", ".git-credentials"]);
const SSH_KEY = /^(id_(rsa|dsa|ecdsa|ed25519)([._-]|$)|ssh_host_\w+_key$)/;
const SSH_PUBLIC = /\.pub$|^(config|known_hosts(\.old)?|authorized_keys)$/;

/**
 * The form in which names and paths are compared. Even Linux can mount a file system that ignores
 * letter case, Unicode forms, invisible characters or a final dot, and a tool must not get at
 * `.git` by spelling it `.GIT`. So every system compares this way.
 */
export function foldName(name: string): string {
  const plain = /^[ -~]*$/.test(name)
    ? name
    : name.normalize("NFKD").replace(/\p{Default_Ignorable_Code_Point}/gu, "").toUpperCase();
  return plain.toLowerCase().replace(/(?<=[^./\\ ])[. ]+(?=[/\\]|$)/g, "");
}

export function isProtectedName(name: string): boolean {
  return PROTECTED.has(foldName(name));
}

/**
 * Whether a file at this path holds secrets by convention. The caller checks that it is not a
 * folder, because a virtual environment is often named `.env`.
 */
export function isCredentialPath(path: string): boolean {
  const folders = foldName(path).split(/[/\\]/);
  const name = folders.pop()!;
  if (DOTENV.test(name)) return !DOTENV_SAMPLE.test(name);
  if (SSH_KEY.test(name) || folders.includes(".ssh")) return !SSH_PUBLIC.test(name);
  return PASSWORD_FILES.has(name);
}
