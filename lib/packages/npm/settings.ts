import Config from "@npmcli/config";
import npm from "@npmcli/config/lib/definitions/index.js";
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { findProgram } from "../../sandbox/programs.ts";
import type { NpmRequest } from "./install.ts";

export type Settings = Record<string, unknown>;

/** These settings say where packages come from. The rest would change what an install does. */
const KEPT = new Set([
  "registry",
  "replaceRegistryHost",
  "ca",
  "cert",
  "key",
  "strictSSL",
  "proxy",
  "httpsProxy",
  "noProxy",
  "localAddress",
  "maxSockets",
  "timeout",
  "retry",
  "before",
  "minReleaseAgeExclude",
]);
const PER_REGISTRY = /^\/\/|^@.*:registry$/;

/** Reads the user's registry settings as npm does, but leaves out any project's. */
export async function readUserSettings({ env, target }: NpmRequest): Promise<Settings> {
  // npm's machine-wide file lies under the prefix of the user's Node, if there is one.
  const node = findProgram("node", env.PATH ?? "");
  const config = new Config({
    ...npm,
    npmPath: target,
    cwd: target,
    execPath: node ? Deno.realPathSync(node) : join(dirname(target), "bin", "node"),
    env: { ...env },
    // Global mode is the one in which npm looks for no project.
    argv: ["", "", "--location=global"],
  });
  await config.load();
  const all: Settings = config.flat;
  const kept = Object.entries(all).filter(([key]) => KEPT.has(key) || PER_REGISTRY.test(key));
  // npm waits over a minute before it gives up on a registry, which outlasts a client's patience.
  const userChoseDelay = !config.isDefault("fetch-retry-mintimeout");
  const retry = {
    ...all.retry as object,
    ...userChoseDelay ? {} : { minTimeout: 100, maxTimeout: 500 },
  };
  return { ...Object.fromEntries(kept), retry };
}

/** Lists the credentials in the settings, in each form that a registry might send back. */
export function listCredentials(settings: Settings): string[] {
  return Object.entries(settings).flatMap(([key, value]) => {
    const [, registry, kind] = /^(.*):(_authToken|_auth|_password)$/.exec(key) ?? [];
    if (!kind) return [];
    if (kind !== "_password") return [String(value)];
    const password = Buffer.from(String(value), "base64").toString();
    const basic = Buffer.from(`${settings[`${registry}:username`]}:${password}`);
    return [basic.toString("base64"), String(value), password];
  });
}
