import * as z from "zod";
import { attempt, Failure, UsageFailure } from "../../errors/failure.ts";
import { isJsonObject, type Json } from "../../json/exact.ts";
import type { Project } from "../../project/project.ts";
import type { Definition } from "../../upstreams/registry/registry.ts";
import type { Client } from "../install/clients.ts";
import { formatOf } from "../install/formats.ts";
import { readSettings } from "../install/register.ts";
import { programEndpoint, remoteEndpoint, startsToolkiln } from "./definition.ts";

/** A server in a client's settings, or the reason to pass it over. */
export type Found = { name: string; definition: Definition | Failure };

const WORD = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const VALUES = z.record(z.string(), WORD);

/** The fields of every client. Where two are side by side, they are spellings of one. */
const ENTRY = z.object({
  command: z.union([z.string().min(1), z.array(z.string()).min(1)]),
  args: z.array(WORD),
  cwd: z.string(),
  ...{ env: VALUES, environment: VALUES },
  ...{ url: z.string(), serverUrl: z.string(), httpUrl: z.string() },
  ...{ headers: VALUES, http_headers: VALUES },
  ...{ enabled: z.boolean(), disabled: z.boolean() },
  // Codex names the variables whose values it passes on or sends.
  env_vars: z.array(z.string()),
  env_http_headers: VALUES,
  bearer_token_env_var: z.string(),
  envFile: z.string(),
}).partial();

/** Lists the servers in one of a client's files. */
export async function readServers(
  file: string,
  { client, project }: { client: Client; project: Project },
): Promise<Found[]> {
  const settings = (await formatOf(file)).parse(readSettings(file));
  const at = (...keys: string[]): Json | undefined =>
    keys.reduce((value, key) => isJsonObject(value) ? value[key] : undefined, settings);
  // By default, Claude Code keeps a server in the user's file under the project's path.
  const lists = [at(client.key), at("projects", project.root ?? "", client.key)];
  const entries: Record<string, Json> = Object.assign({}, ...lists.filter(isJsonObject));
  return Object.entries(entries).map(([key, entry]) => {
    const name = key.trim().replace(/[^\w.-]+/g, "-");
    return { name, definition: attempt(() => define(name, entry, project)) };
  });
}

function define(name: string, written: Json, project: Project): Definition {
  const itself = new Failure("It is toolkiln itself.");
  if (name.toLowerCase() === "toolkiln") throw itself;
  const { data: entry, error } = ENTRY.safeParse(written);
  if (!entry) {
    throw new Failure(`Its ${error.issues[0].path[0]?.toString() ?? "entry"} is malformed.`);
  }
  if (entry.disabled || entry.enabled === false) throw new Failure("It is turned off.");
  const expand = (text: string): string => expandVariables(text, project);
  const mapValues = (values = {}, map = expand): Record<string, string> =>
    Object.fromEntries(Object.entries<string>(values).map(([key, text]) => [key, map(text)]));

  const url = entry.httpUrl ?? entry.serverUrl ?? entry.url;
  if (url !== undefined) {
    const bearer = entry.bearer_token_env_var;
    const values = {
      ...mapValues(entry.headers ?? entry.http_headers),
      ...mapValues(entry.env_http_headers, (variable) => valueOf(variable)),
      ...bearer && { Authorization: `Bearer ${valueOf(bearer)}` },
    };
    return { name, endpoint: remoteEndpoint(expand(url), values), secret: { values } };
  }
  if (!entry.command) throw new Failure("It has neither a command nor an address.");
  if (entry.envFile) throw new Failure("It reads an envFile. Add it by hand, with --env.");
  const command = [entry.command, entry.args ?? []].flat().map(expand);
  if (startsToolkiln(command)) throw itself;
  const passedOn = entry.env_vars?.flatMap((name) =>
    Deno.env.has(name) ? [[name, valueOf(name)]] : []
  );
  // Gemini CLI also expands a variable that has no braces.
  const braced = (text: string): string => expand(text.replace(/^\$([A-Z_][A-Z\d_]*)$/, "$${$1}"));
  const values = {
    ...Object.fromEntries(passedOn ?? []),
    ...mapValues(entry.env ?? entry.environment, braced),
  };
  const [cwd, base] = [entry.cwd && expand(entry.cwd), project.root ?? project.home];
  const endpoint = programEndpoint({ command, cwd, base, path: values.PATH }, project);
  return { name, endpoint, secret: { values } };
}

/** Clients write `${NAME}`, `${NAME:-default}`, `${env:NAME}` or `{env:NAME}`. */
function expandVariables(text: string, { root, home }: Project): string {
  const places = new Map([["workspaceFolder", root], ["userHome", home]]);
  return text.replace(/\$\{([^{}]+)\}|\{((?:env|file):[^{}]+)\}/g, (whole, first, second) => {
    const [, name, fallback] = /^(?:env:)?(\w+)(?::-(.*))?$/s.exec(first ?? second) ?? [];
    if (name) return places.get(name) ?? valueOf(name, fallback);
    throw new Failure(`It needs ${whole}, which only the client can fill in. Add it by hand.`);
  });
}

function valueOf(variable: string, fallback?: string): string {
  const value = Deno.env.get(variable) || fallback;
  if (value !== undefined) return value;
  throw new UsageFailure(`It needs the variable ${variable}. Set that, and import again.`);
}
