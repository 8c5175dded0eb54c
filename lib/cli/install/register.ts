import { Failure, messageOf, UsageFailure } from "../../errors/failure.ts";
import { canonicalJson } from "../../json/digest.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/exact.ts";
import { writeAtomic } from "../../files/atomic_write.ts";
import { formatOf } from "./formats.ts";
import type { Client } from "./clients.ts";
import type { Target } from "./target.ts";

const SERVER_NAME = "toolkiln";

export interface Choices {
  /** The server's flags. If there are none, those of an earlier registration stay. */
  flags: string[];
  /** Tells the server's flags from the words that start it. */
  isFlag(word: string): boolean;
  dryRun: boolean;
}

export interface Registration {
  file: string;
  changed: boolean;
  /** The fields that toolkiln sets. Those that the user added may hold secrets. */
  server: JsonObject;
  /** Those fields as the file spells them. */
  excerpt: string;
}

/** Sets toolkiln's entry in a client's file, and leaves everything else in it as it is. */
export async function register(
  client: Client,
  target: Target,
  choices: Choices,
): Promise<Registration> {
  const { file, mode, command: [command, ...words], env } = target;
  const format = await formatOf(file);
  const text = readSettings(file);
  const settings = objectOf(format.parse(text), `The content of ${file}`);
  const servers = objectOf(settings[client.key], `"${client.key}" in ${file}`);
  const old = objectOf(servers[SERVER_NAME], `"${SERVER_NAME}" in ${file}`);
  if (old.url ?? old.serverUrl ?? old.httpUrl) {
    throw new UsageFailure(`${file} has a remote server named ${SERVER_NAME}. Rename it first.`);
  }

  const { commandAsList } = client;
  const args = [...words, ...flagsFor(target, choices, commandAsList ? old.command : old.args)];
  const envKey = commandAsList ? "environment" : "env";
  const hasEnv = Object.keys(env).length > 0;
  const server: JsonObject = {
    ...client.fields,
    ...commandAsList ? { command: [command, ...args] } : { command, args },
    ...hasEnv && { [envKey]: env },
  };
  const oldEnv = objectOf(old[envKey], `"${envKey}" in ${file}`);
  const merged = { ...old, ...server, ...hasEnv && { [envKey]: { ...oldEnv, ...env } } };
  const path: [string, string] = [client.key, SERVER_NAME];
  const changed = canonicalJson(merged) !== canonicalJson(old);
  if (changed && !choices.dryRun) {
    // A running client saves this file too.
    const beforeReplace = (): void => {
      if (readSettings(file) !== text) {
        throw new Failure(`${file} changed meanwhile. Run this again.`);
      }
    };
    await writeAtomic(file, format.set(text, path, merged), { mode, beforeReplace });
  }
  return { file, changed, server, excerpt: format.set("", path, server) };
}

function flagsFor(target: Target, { flags, isFlag }: Choices, oldArgs?: Json): string[] {
  const old = Array.isArray(oldArgs) ? oldArgs.map(String) : [];
  const first = old.findIndex(isFlag);
  return flags.length === 0 && first >= 0 ? old.slice(first) : [...target.flags, ...flags];
}

function objectOf(value: Json | undefined, what: string): JsonObject {
  if (value === undefined || isJsonObject(value)) return value ?? {};
  throw new UsageFailure(`${what} is not an object. Repair it, then run this again.`);
}

export function readSettings(file: string): string {
  try {
    // Decoding is strict, because a replaced byte would be written back into the user's file.
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(
      Deno.readFileSync(file),
    );
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return "";
    throw new UsageFailure(`Cannot read ${file} as UTF-8 text: ${messageOf(error)}.`);
  }
}
