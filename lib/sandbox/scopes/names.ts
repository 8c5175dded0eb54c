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

// The patterns below match paths with forward slashes. They keep to POSIX's extended syntax,
// because the macOS profile uses them too.

export const PROTECTED_PATTERN = `/(${PROTECTED_NAMES.join("|").replaceAll(".", "\\.")})(/|$)`;
export const CREDENTIAL_PATTERN = `/(${
  [
    "\\.env([._-][^/]*)?|[^/]*\\.env",
    "[._]netrc|\\.pypirc|\\.git-credentials",
    "id_(rsa|dsa|ecdsa|ed25519)([._-][^/]*)?|ssh_host_[^/]*_key|\\.ssh/.+",
  ].join("|")
})$`;
/** These only look like credential files. In a Git folder, such a name is a branch's. */
export const NOT_CREDENTIAL_PATTERN = [
  "[/._-](example|sample|template)([._-][^/]*)?$",
  "\\.pub$|/\\.ssh/(config|known_hosts(\\.old)?|authorized_keys)$",
  "/\\.git/",
].join("|");

const CREDENTIAL = new RegExp(CREDENTIAL_PATTERN, "s");
const NOT_CREDENTIAL = new RegExp(NOT_CREDENTIAL_PATTERN);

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
  const folded = foldName(Deno.build.os === "windows" ? path.replaceAll("\\", "/") : path);
  return CREDENTIAL.test(folded) && !NOT_CREDENTIAL.test(folded);
}

/** A write scope named `.git` stands for a repository's data, and not for a plain folder. */
export function isGitScope(path: string): boolean {
  return /[\\/]\.git$/.test(path);
}
