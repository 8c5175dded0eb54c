import { Failure, UsageFailure } from "../../errors/failure.ts";
import type { Project } from "../../project/project.ts";
import type { ServerSecret } from "../../secrets/server_secrets.ts";
import { oneLine } from "../../text/plain_text.ts";
import { registryOf } from "../../upstreams/registry/registry.ts";
import { checkServerName, type Server } from "../../upstreams/registry/server.ts";
import type { Flags } from "../arguments/flags.ts";
import { hasUser } from "../session.ts";
import { print } from "../terminal/print.ts";
import { programEndpoint, remoteEndpoint, startsToolkiln } from "./definition.ts";
import { signInTo } from "./sign_in.ts";

/** How a flag gives a value: `NAME=VALUE` or `Name: value`, or the name alone. */
const FORMS = { env: /^([A-Za-z_]\w*)(?:=(.*))?$/s, header: /^([\w-]+)(?:[:=] *(.*))?$/s };

export async function addServer(
  [name, ...command]: string[],
  flags: Flags,
  project: Project,
): Promise<void> {
  checkServerName(name);
  const { url, cwd, replace = false } = flags;
  if ((url === undefined) === (command.length === 0)) {
    throw new UsageFailure("Give either a command after --, or --url.");
  }
  if (url === undefined ? flags.header : flags.env ?? cwd) {
    throw new UsageFailure("--env and --cwd go with a command, and --header goes with --url.");
  }
  if (startsToolkiln(command)) throw new UsageFailure("toolkiln cannot be its own server.");
  const secret = await readValues(url === undefined ? "env" : "header", flags);
  const endpoint = url === undefined
    ? programEndpoint({ command, cwd, base: Deno.cwd(), path: secret.values.PATH }, project)
    : remoteEndpoint(url, secret.values);
  const server = await registryOf(project).add({ name, endpoint, secret }, replace);
  const problem = url === undefined ? undefined : await trySignIn(server, project);
  print(flags, { name, status: "added", problem }, () =>
    [
      `Added ${name}. To see its tools: toolkiln server list ${name}`,
      ...problem ? [`It cannot be used yet. ${problem}`] : [],
    ].map(oneLine).join("\n"));
}

/** Returns what went wrong. The server stays, as it may only be down for now. */
async function trySignIn(server: Server, project: Project): Promise<string | undefined> {
  try {
    await signInTo(server, project);
  } catch (error) {
    if (error instanceof Failure) return error.message;
    throw error;
  }
}

async function readValues(flag: keyof typeof FORMS, flags: Flags): Promise<ServerSecret> {
  const values = new Map<string, string>();
  const hidden: string[] = [];
  for (const item of flags[flag] as string[] ?? []) {
    const [, name, value] = FORMS[flag].exec(item) ?? [];
    // The message must not repeat what may be a credential.
    if (!name) {
      const form = flag === "env" ? "NAME or NAME=VALUE" : `Name or "Name: value"`;
      throw new UsageFailure(`--${flag} takes ${form}. Double any comma in a value.`);
    }
    if (value === undefined) hidden.push(name);
    values.set(name, value ?? await askFor(name, flag));
  }
  return { values: Object.fromEntries(values), hidden };
}

async function askFor(name: string, flag: keyof typeof FORMS): Promise<string> {
  const value = flag === "env" && Deno.env.get(name) ||
    hasUser() && await (await import("../terminal/prompt.ts")).readHidden(`Value of ${name}: `);
  if (value) return value;
  throw new UsageFailure(
    `A name in --${flag} has no value. Give one, or type it at a terminal. ` +
      "Double any comma in a value.",
  );
}
