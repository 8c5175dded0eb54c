import { type FlagName, type Flags, flagsUnder } from "../arguments/flags.ts";

/** What a command was given. */
export interface Invocation {
  operands: string[];
  flags: Flags;
}

export interface Command {
  /** As the help shows them. One in brackets may be left out. */
  operands: string[];
  summary: string;
  flags: FlagName[];
  examples: string[];
  /** `run` resolves to the exit status, or to nothing on success. */
  load(): Promise<{ run(invocation: Invocation): Promise<number | void> | number | void }>;
}

/** They decide each tool's state, so every command that opens a catalog takes them. */
const KILN_FLAGS: FlagName[] = flagsUnder(
  "Catalog",
  "Running tools",
  "Standing approval (a tool still gets only what it declares)",
);

const DATA: FlagName[] = [...KILN_FLAGS, "json"];
const LISTING = ["list-limit", "exact-schemas"] as const;

export const COMMANDS: Record<string, Command> = {
  serve: {
    operands: [],
    summary: "Serve MCP over stdio or HTTP (the default command)",
    flags: [...KILN_FLAGS, ...flagsUnder("Serving")],
    examples: [
      "--allow-read=data --allow-net=api.github.com",
      "--http 127.0.0.1:8080 --read-only --trust-catalog",
    ],
    load: () => import("./serve.ts"),
  },
  install: {
    operands: ["CLIENT"],
    summary: "Register toolkiln with an MCP client",
    flags: [...KILN_FLAGS, ...LISTING, "scope", "dry-run", "json"],
    examples: ["claude-code", "cursor --scope project --dry-run", "codex --allow-read=."],
    load: () => import("./install.ts"),
  },
  doctor: {
    operands: [],
    summary: "Check the project, catalog, sandbox and interpreters",
    flags: DATA,
    examples: [""],
    load: () => import("./doctor.ts"),
  },
  list: {
    operands: ["[QUERY]"],
    summary: "List the tools, with state and permissions",
    flags: DATA,
    examples: ["", "csv --json"],
    load: () => import("./list.ts"),
  },
  show: {
    operands: ["NAME"],
    summary: "Show a tool's entry and source",
    flags: [...DATA, "revision"],
    examples: ["square", "square --revision 1 --json"],
    load: () => import("./show.ts"),
  },
  call: {
    operands: ["NAME", "[JSON|-]"],
    summary: "Call a tool; - reads the arguments from stdin",
    flags: [...DATA, ...LISTING],
    examples: [`square '{"n": 7}'`, "report - --trust-catalog --allow-read=data < arguments.json"],
    load: () => import("./call.ts"),
  },
  add: {
    operands: ["FILE"],
    summary: "Add a source file or a JSON entry; - reads an entry from stdin",
    flags: [...DATA, ...flagsUnder("The tool", "Permissions that it declares")],
    examples: ["tools/square.py", "tools/report.ts --read data --write out --watch", "entry.json"],
    load: () => import("./add.ts"),
  },
  remove: {
    operands: ["NAME"],
    summary: "Remove a tool",
    flags: DATA,
    examples: ["square"],
    load: () => import("./remove.ts"),
  },
  test: {
    operands: ["[NAME]"],
    summary: "Run the examples of one tool, or of all",
    flags: [...DATA, ...LISTING],
    examples: ["square", "--trust-catalog --allow-read=data"],
    load: () => import("./test.ts"),
  },
  history: {
    operands: ["NAME"],
    summary: "Show a tool's revisions, with diffs",
    flags: [...DATA, "limit"],
    examples: ["square --limit 3"],
    load: () => import("./history.ts"),
  },
  restore: {
    operands: ["NAME", "[REVISION]"],
    summary: "Go back to an earlier revision, or undo a removal",
    flags: DATA,
    examples: ["square", "square 1"],
    load: () => import("./restore.ts"),
  },
  import: {
    operands: ["[PATH]"],
    summary: "Import the tools of dangerzone-mcp or diy-tools-mcp",
    flags: DATA,
    examples: ["", "../old/functions"],
    load: () => import("./import.ts"),
  },
  approve: {
    operands: ["[NAME]"],
    summary: "Review a pending tool, and allow it",
    flags: [...KILN_FLAGS, "all"],
    examples: ["report", "--all"],
    load: () => import("./approve.ts"),
  },
  revoke: {
    operands: ["NAME"],
    summary: "Withdraw a tool's approval",
    flags: DATA,
    examples: ["report"],
    load: () => import("./revoke.ts"),
  },
  secret: {
    operands: ["set|list|remove", "[NAME]"],
    summary: "Keep values for tools that declare env",
    flags: DATA,
    examples: ["set GITHUB_TOKEN", "set GITHUB_TOKEN < token.txt", "list"],
    load: () => import("./secret.ts"),
  },
  log: {
    operands: ["[NAME]"],
    summary: "Show changes, approvals, calls and refusals",
    flags: [...DATA, "limit"],
    examples: ["--limit 20", "report --json"],
    load: () => import("./log.ts"),
  },
  completions: {
    operands: ["bash|zsh|fish"],
    summary: "Print a shell's completion script",
    flags: [],
    examples: ["bash > ~/.local/share/bash-completion/completions/toolkiln"],
    load: () => import("./completions.ts"),
  },
  help: {
    operands: ["[COMMAND]"],
    summary: "Show a command's flags and examples",
    flags: [],
    examples: ["add"],
    load: () => import("./help.ts"),
  },
};
