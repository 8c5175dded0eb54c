import { isAbsolute, resolve } from "node:path";
import type { Project } from "../../project/project.ts";
import { type Client, CLIENTS } from "../install/clients.ts";
import { register, type Registration } from "../install/register.ts";
import { sharedTarget, userTarget } from "../install/target.ts";
import { UsageFailure } from "../../errors/failure.ts";
import { escapeControls, indent } from "../../text/plain_text.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import {
  CATALOG_FLAGS,
  type Flags,
  INTERPRETER_FLAGS,
  LISTING_FLAGS,
  SERVE_FLAGS,
} from "../arguments/flags.ts";
import { notOneOf } from "../arguments/values.ts";
import { formatFlags } from "../arguments/parse.ts";
import { print } from "../terminal/print.ts";
import { settingsFrom } from "../arguments/settings.ts";

export const command: Command = {
  operands: ["CLIENT"],
  summary: "Register toolkiln with an MCP client",
  flags: [...CATALOG_FLAGS, ...LISTING_FLAGS, "scope", "dry-run", "json"],
  examples: ["claude-code", "cursor --scope project --dry-run", "codex --allow-read=."],
  run,
};

const SCOPES = ["user", "project"];

async function run({ operands: [name], flags }: Invocation): Promise<void> {
  const { scope = "user", "dry-run": dryRun = false } = flags;
  if (!Object.hasOwn(CLIENTS, name)) throw notOneOf("client", name, Object.keys(CLIENTS));
  if (!SCOPES.includes(scope)) throw notOneOf("scope", scope, SCOPES);
  const client = CLIENTS[name];
  const { project } = settingsFrom(flags, "user");
  const shared = scope === "project";
  const target = shared ? sharedTarget(client, project) : userTarget(client, project);
  const serverFlags = formatFlags(
    shared ? withoutLocalPaths(flags) : withAbsolutePaths(flags, project),
    SERVE_FLAGS,
  );
  const done = await register(client, target, { flags: serverFlags, isFlag, dryRun });
  const { file, changed, server } = done;
  print(
    flags,
    { client: name, file, changed, dryRun, server },
    () =>
      escapeControls(
        [
          outcomeText(client, done, dryRun),
          ...adviceFor(client, flags),
          ...client.advice ? [client.advice] : [],
        ].join("\n"),
      ),
  );
}

function isFlag(word: string): boolean {
  return SERVE_FLAGS.some((flag) => word.split("=")[0] === `--${flag}`);
}

/** Paths must be absolute, because the client starts the server in a folder of its own choosing. */
function withAbsolutePaths(flags: Flags, { root }: Project): Flags {
  const program = (path?: string): string | undefined =>
    path && /[\\/]/.test(path) ? resolve(path) : path;
  return {
    ...flags,
    "project-dir": flags["project-dir"] && root,
    ...Object.fromEntries(INTERPRETER_FLAGS.map((name) => [name, program(flags[name])])),
  };
}

/** Here `--project-dir` only says whose file to write. */
function withoutLocalPaths({ "project-dir": _, ...flags }: Flags): Flags {
  const local = Object.values(flags).flat().find((value) => isAbsolute(String(value)));
  if (!local) return flags;
  throw new UsageFailure(
    `${local} is a path of this machine, and the project's file is shared. ` +
      "Make it relative to the project, or leave out --scope project.",
  );
}

function outcomeText({ title }: Client, done: Registration, dryRun: boolean): string {
  if (!done.changed) return `toolkiln is already registered with ${title}, in ${done.file}.`;
  if (dryRun) return `Would set this in ${done.file}:\n\n${indent(done.excerpt.trim())}\n`;
  return `Registered toolkiln with ${title}, in ${done.file}. Restart ${title} to use it.`;
}

function adviceFor({ title, desktop, projectFile }: Client, flags: Flags): string[] {
  if (flags.scope === "project") return ["Everyone who uses this file needs toolkiln on PATH."];
  if (!desktop || flags["project-dir"] || flags.personal) return [];
  return [
    `When ${title} starts toolkiln outside a project, tools go in your personal catalog. ` +
    `For a project's, install with ${projectFile ? "--scope project" : "--project-dir PATH"}.`,
  ];
}
