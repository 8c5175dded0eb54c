import { DECLARED_KINDS, FLAG_KINDS, type FlagKind, KINDS } from "../../permissions/kinds.ts";

import { type InterpretedLanguage, INTERPRETERS } from "../../../runners/mod.ts";

export interface Flag {
  /**
   * `switch` takes nothing and `value` one word. `list` takes words between commas, and may be
   * repeated. `scope` is a list that comes only after `=`, and alone means everything.
   */
  kind: "switch" | "value" | "list" | "scope";
  help: string;
  placeholder?: string;
  short?: string;
}

type FlagOf<Kind> = Flag & { kind: Kind };

function toggle(help: string): FlagOf<"switch"> {
  return { kind: "switch", help };
}

function value(placeholder: string, help: string): FlagOf<"value"> {
  return { kind: "value", placeholder, help };
}

function list(placeholder: string, help: string): FlagOf<"list"> {
  return { kind: "list", placeholder, help };
}

function scope(placeholder: string, help: string): FlagOf<"scope"> {
  return { kind: "scope", placeholder, help };
}

/** Each is named for its language. */
const INTERPRETER_PATHS = Object.fromEntries(
  INTERPRETERS.map((
    { language, title },
  ) => [language, value("PATH", `The ${title} interpreter to use`)]),
) as Record<InterpretedLanguage, FlagOf<"value">>;

export const INTERPRETER_FLAGS = INTERPRETERS.map(({ language }) => language);

const ALLOW_FLAGS = Object.fromEntries(FLAG_KINDS.map((kind) => {
  const { list, help } = KINDS[kind].flag!;
  return [`allow-${kind}`, list ? scope(list, help) : toggle(help)];
})) as Record<`allow-${FlagKind}`, FlagOf<"scope" | "switch">>;

export const ALLOW_FLAG_NAMES = FLAG_KINDS.map((kind) => `allow-${kind}` as const);

const PERMISSION_FLAGS = Object.fromEntries(DECLARED_KINDS.map((kind) => {
  const { field, flag } = KINDS[kind];
  const { takes, help } = field!;
  return [kind, takes === "list" ? list(flag?.list ?? "NAMES", help) : toggle(help)];
})) as Record<typeof DECLARED_KINDS[number], FlagOf<"list" | "switch">>;

/** Every flag, under the heading that the help gives it. */
export const FLAG_GROUPS = {
  "Catalog": {
    "project-dir": value("PATH", "Where the search for the project starts"),
    "personal": toggle("Use the personal catalog, not a project's"),
    "no-persist": toggle("Keep tools in memory; read and write no catalog"),
    "read-only": toggle("Refuse every change to the catalog"),
    "trust-catalog": toggle("Trust every entry in the catalog, for CI; grants no scope"),
  },
  "Running tools": {
    "timeout": value("SECONDS", "Time limit of a tool that sets none (30; a job, 3600)"),
    ...INTERPRETER_PATHS,
  },
  "Standing approval (a tool still gets only what it declares)": ALLOW_FLAGS,
  "Serving": {
    "list-limit": value("N", "Most custom tools in tools/list (64)"),
    "exact-schemas": toggle("List schemas as written, for clients that take all of JSON Schema"),
    "http": value("HOST:PORT", "Serve Streamable HTTP at /mcp; token from TOOLKILN_TOKEN"),
  },
  "The tool": {
    "name": value("NAME", "Its name (the entry point, else the file's name)"),
    "description": value("TEXT", "What it does (the file's opening comment)"),
    "call-style": value("STYLE", "command, to run it as a program (from the source)"),
    "language": value("LANGUAGE", "Its language (from the file's ending)"),
    "schema": value("JSON|FILE", "Its input schema (inferred from the signature)"),
    "entry-point": value("NAME", "The function to call (main)"),
    "watch": toggle("Link the file, and reload it on each save"),
    "dependency": list("SPECS", "npm or PyPI packages that it needs"),
    "timeout-ms": value("N", "Its own time limit"),
    "memory-mb": value("N", "Its memory cap (512)"),
    "keep-alive": toggle("Keep its module state between calls"),
    "replace": toggle("Change the one of that name, if there is one"),
  },
  "Permissions that it declares": PERMISSION_FLAGS,
  "The other server": {
    "url": value("URL", "Its address, in place of a command"),
    "header": list("NAME:VALUE", "A header for it; a name alone asks for the value"),
    "cwd": value("PATH", "The folder in which it starts (an empty one)"),
  },
  "The secret": {
    "host": list("HOSTS", "Bind it to these hosts; tools then get only a placeholder"),
    "method": list("METHODS", "Only in requests with these methods"),
    "path": list("PATHS", "Only in requests for these paths, and those below them"),
    "field": list("NAMES", "Also in these headers or query parameters"),
    "body": toggle("Also in a request's body, as an OAuth exchange needs"),
    "from": value("COMMAND", "Store no value, and run this command for it"),
  },
  "Options": {
    "all": toggle("Every pending tool, with one question"),
    "project": toggle("What is approved for every tool of the project"),
    "revision": value("N", "An earlier revision"),
    "limit": value("N", "Show only the last N"),
    "scope": value("user|project", "Register for you, or in the project's shared file (user)"),
    "dry-run": toggle("Show the change, and write nothing"),
    "json": toggle("Print JSON"),
    "help": { ...toggle("Show help"), short: "h" },
    "version": { ...toggle("Show the version"), short: "V" },
  },
} as const satisfies Record<string, Record<string, Flag>>;

type Group = typeof FLAG_GROUPS[keyof typeof FLAG_GROUPS];
type NamesIn<G> = G extends unknown ? keyof G : never;
type KindOf<G, Name> = G extends Record<Name & string, { kind: infer Kind }> ? Kind : never;
type Values = { switch: true; value: string; list: string[]; scope: string[] | true };

export type FlagName = NamesIn<Group>;

/** The flags that were given. */
export type Flags = { [name in FlagName]?: Values[KindOf<Group, name> & keyof Values] };

export const FLAGS: Record<FlagName, Flag> = Object.assign({}, ...Object.values(FLAG_GROUPS));

export function flagsUnder(...headings: (keyof typeof FLAG_GROUPS)[]): FlagName[] {
  return headings.flatMap((heading) => Object.keys(FLAG_GROUPS[heading]) as FlagName[]);
}

/** These decide each tool's state, so every command that opens a catalog takes them. */
export const CATALOG_FLAGS: FlagName[] = flagsUnder(
  "Catalog",
  "Running tools",
  "Standing approval (a tool still gets only what it declares)",
);

/** The flags of a command that opens a catalog and prints data. */
export const DATA_FLAGS: FlagName[] = [...CATALOG_FLAGS, "json"];

export const LISTING_FLAGS: FlagName[] = ["list-limit", "exact-schemas"];

export const SERVE_FLAGS: FlagName[] = [...CATALOG_FLAGS, ...flagsUnder("Serving")];
