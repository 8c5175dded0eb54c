/** What a tool may do, with paths absolute and resolved, and variables with their values. */
export interface Access {
  read: string[];
  write: string[];
  /** The write scopes that were declared with a final slash. */
  writeFolders?: string[];
  net: string[];
  sockets?: string[];
  listen?: boolean;
  /** Symlinks are not resolved here, so that each program keeps its declared name. */
  run: string[];
  env: Record<string, string>;
  /** The user's home folder is given only to a tool that has a scope in it, so that `~` works. */
  home?: string;
  unsandboxed: boolean;
}
