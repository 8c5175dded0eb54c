import { fileURLToPath } from "node:url";
import { findProject } from "../../lib/project/project.ts";
import { registryOf } from "../../lib/upstreams/registry/registry.ts";
import { open } from "../support/kiln.ts";

export const TOKEN = "canary-7f3a9c1e5b";
export const SHOP = [
  ...[Deno.execPath(), "run", "-A", "--no-config", "--no-lock"],
  fileURLToPath(new URL("shop.ts", import.meta.url)),
];

export function projectOf(space) {
  return findProject({ projectDir: space.project }, (name) => space.env[name]);
}

/** Adds or replaces a server as the command line would, with no process. The default is the mock. */
export function addServer(space, name, { url, command = SHOP, values } = {}) {
  const endpoint = url ? { url } : { command, path: Deno.env.get("PATH") };
  const secret = { values: values ?? (url ? {} : { SHOP_TOKEN: TOKEN }) };
  return registryOf(projectOf(space)).add({ name, endpoint, secret }, true);
}

/** Makes every call at once, and returns each result or the message of its error. */
export const RELAY = {
  name: "relay",
  language: "javascript",
  input_schema: { type: "object" },
  source: `export const main = ({ calls }, { call }) => Promise.all(
    calls.map(([name, args]) => call(name, args).catch((error) => ({ error: error.message }))),
  );`,
};

/** A kiln whose `relay` tool may call these tools. Use with `await using`. */
export async function openWithRelay(space, tools, fields) {
  const kiln = open(space);
  await kiln.grant({ ...RELAY, permissions: { tools }, ...fields });
  const all = (calls) => kiln.result("relay", { calls });
  return { ...kiln, all, one: async (name, args = {}) => (await all([[name, args]]))[0] };
}
