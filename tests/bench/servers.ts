import assert from "node:assert/strict";
import { join } from "node:path";
import { bundle } from "../../scripts/bundle.ts";
import { linesWith } from "../support/line_client.ts";
import { run, spawn } from "../support/product.ts";
import { commands } from "./tools.ts";

const HELLO = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
};

let counter = 0;

/** A raw stdio client that checks every answer. */
async function connected(child) {
  const client = linesWith(child);
  await client.result("initialize", HELLO);
  await client.send({ method: "notifications/initialized" });
  return Object.assign(
    client,
    caller((method, params) => {
      client.messages.length = 0;
      return client.result(method, params);
    }),
  );
}

/** `ask` sends a request over any transport, and gives its result. */
function caller(ask) {
  async function call(name, args) {
    const { isError, content } = await ask("tools/call", { name, arguments: args });
    assert.ok(!isError, content[0].text);
    return JSON.parse(content[0].text);
  }
  async function square(name) {
    const n = counter++ * 7919 % 100_003;
    assert.equal((await call(name, { n })).result, n * n);
  }
  return { ask, call, square };
}

export function toolkiln(space, flags = []) {
  return connected(spawn(space, flags));
}

export async function command(space, args, options) {
  const { code, stdout, stderr } = await run(space, args, options);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** Bundles the baseline as toolkiln is bundled, and returns a function that starts it. */
export async function buildBaseline(folder) {
  await bundle(folder, { baseline: "tests/bench/baseline.ts" });
  const options = {
    args: ["run", "-A", "--no-config", "--no-lock", join(folder, "baseline", "baseline.js")],
    clearEnv: true,
    env: { COMMANDS: JSON.stringify(commands()), DENO_DIR: folder, DENO_NO_UPDATE_CHECK: "1" },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  };
  const start = () => connected(new Deno.Command(Deno.execPath(), options).spawn());
  const program = { command: [Deno.execPath(), ...options.args], values: options.env };
  return Object.assign(start, { program });
}

/** Stores tools as an agent would, among `filler` others that are written straight to the catalog. */
export async function stock(space, entries, filler = 0) {
  const tools = Array.from({ length: filler }, (_, index) => ({
    name: `filler_${String(index).padStart(4, "0")}`,
    description: `Looks up record ${index} of the ledger, and totals its rows by month`,
    language: "javascript",
    source: [`export function main({ n }) {`, `  return n + ${index};`, `}`],
    input_schema: { type: "object", properties: { n: { type: "integer" } } },
  }));
  if (filler > 0) space.write("toolkiln.jsonc", JSON.stringify({ version: 1, tools }, null, 2));
  await using server = await toolkiln(space, ["--allow-read", "--allow-net", "--allow-install"]);
  for (const entry of entries) await server.call("add_tool", entry);
}

/** A raw client with a session of the older handshake. */
export async function overHttp({ url, token }) {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  let id = 0;
  async function ask(method, params) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params });
    const response = await fetch(url, { method: "POST", headers, body });
    headers["mcp-session-id"] ??= response.headers.get("mcp-session-id");
    const text = (await response.text()).trimEnd();
    return JSON.parse(text.slice(text.lastIndexOf("\n") + 1).replace(/^data: /, "")).result;
  }
  await ask("initialize", HELLO);
  return caller(ask);
}
