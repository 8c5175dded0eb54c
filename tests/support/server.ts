import assert from "node:assert/strict";
import { parseExact } from "../../lib/json/exact.ts";
import { lineClient } from "./line_client.ts";
import { product } from "./product.ts";
import { pythonLink } from "./python_link.ts";

export { lineClient };
export { listen, product, run, spawn } from "./product.ts";

/** The official clients: 1.x has the older handshake, and 2.x is pinned to 2026-07-28. */
export const SDK_CLIENTS = ["1.x", "2.x"];
export const YES = { action: "accept", content: { approve: true } };
export const NO = { action: "decline" };

const IDENTITY = { name: "toolkiln-tests", version: "1" };
const CHANGED = "notifications/tools/list_changed";

/**
 * Starts a server in a scratch space and connects to it: `await using kiln = await connect(space)`.
 *
 * - `client`: "raw" (the default; quickest, and keeps big integers), "1.x" or "2.x"; or the
 *   official Python client, as "python" (2026-07-28) or "python-legacy".
 * - `flags`, `env`, `cwd`: for the server.
 * - `answer`: the reply to every prompt (`YES`, `NO`), or a function of the prompt. Without one,
 *   the client has no elicitation.
 * - `http`: what `listen` returned, to connect an SDK client there instead.
 */
export async function connect(space, { client = "raw", answer, ...options } = {}) {
  const session = {
    /** Every prompt that the user was shown. */
    prompts: [],
    /** How many times the tool list was said to have changed. */
    changes: 0,
    /** The reply as MCP gives it. A protocol error is thrown, with its `code`. */
    call: (name, args = {}, how) => session.link.call({ name, arguments: args }, how),
    /** The JSON of a call that must succeed. */
    async reply(name, args, how) {
      const { isError, content } = await session.call(name, args, how);
      assert.ok(!isError, `${name} failed: ${content[0]?.text}`);
      return parseExact(content[0].text);
    },
    /** What a custom tool returned. */
    result: async (name, args, how) => (await session.reply(name, args, how)).result,
    /** The text of a call that must fail. */
    async error(name, args, how) {
      const { isError, content } = await session.call(name, args, how);
      assert.ok(isError, `${name} succeeded: ${content[0]?.text}`);
      return content[0].text;
    },
    add: (entry) => session.reply("add_tool", { description: "A tool for a test.", ...entry }),
    tools: async () => (await session.link.listTools()).tools,
    close: () => session.link.close(),
    [Symbol.asyncDispose]: () => session.close(),
  };
  const user = {
    answer,
    capabilities: answer ? { elicitation: { form: {} } } : {},
    onChange: () => void session.changes++,
    onPrompt: answer && (({ params }) => {
      session.prompts.push(params);
      return typeof answer === "function" ? answer(params) : answer;
    }),
  };
  /** `client` is the SDK's own or a `lineClient`; `pid` is the server's. */
  session.link = await LINKS[client](space, options, user);
  return Object.assign(session, { client: session.link.client, pid: session.link.pid });
}

function transportOf(space, { http, flags, ...options }, Stdio, Http) {
  if (!http) return new Stdio(product(space, flags, options));
  const headers = { authorization: `Bearer ${http.token}` };
  return new Http(new URL(http.url), { requestInit: { headers } });
}

const LINKS = {
  python: pythonLink("2026-07-28"),
  "python-legacy": pythonLink("legacy"),

  async raw(space, options, { capabilities, onChange, onPrompt }) {
    const client = lineClient(space, options);
    client.onMessage = async (message) => {
      if (message.method === CHANGED) onChange();
      if (message.method !== "elicitation/create") return;
      await client.send({ id: message.id, result: await onPrompt(message) });
    };
    const ask = client.result;
    await ask("initialize", { protocolVersion: "2025-11-25", capabilities, clientInfo: IDENTITY });
    await client.send({ method: "notifications/initialized" });
    return {
      client,
      pid: client.child.pid,
      call: (params) => ask("tools/call", params),
      listTools: () => ask("tools/list"),
      close: client.close,
    };
  },

  async "1.x"(space, options, { capabilities, onChange, onPrompt }) {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const stdio = await import("@modelcontextprotocol/sdk/client/stdio.js");
    const http = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    const types = await import("@modelcontextprotocol/sdk/types.js");
    const client = new Client(IDENTITY, { capabilities });
    client.setNotificationHandler(types.ToolListChangedNotificationSchema, onChange);
    if (onPrompt) client.setRequestHandler(types.ElicitRequestSchema, onPrompt);
    const transport = transportOf(
      space,
      options,
      stdio.StdioClientTransport,
      http.StreamableHTTPClientTransport,
    );
    await client.connect(transport);
    return {
      client,
      pid: transport.pid,
      call: (params, how) => client.callTool(params, undefined, how),
      listTools: () => client.listTools(),
      close: () => client.close(),
    };
  },

  async "2.x"(space, options, { capabilities, onChange, onPrompt }) {
    const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
    const versionNegotiation = { mode: { pin: "2026-07-28" } };
    const client = new Client(IDENTITY, { capabilities, versionNegotiation });
    client.setNotificationHandler(CHANGED, onChange);
    if (onPrompt) client.setRequestHandler("elicitation/create", onPrompt);
    const transport = transportOf(
      space,
      options,
      StdioClientTransport,
      StreamableHTTPClientTransport,
    );
    await client.connect(transport);
    await client.listen({ toolsListChanged: true });
    return {
      client,
      pid: transport.pid,
      call: (params, how) => client.callTool(params, how),
      listTools: () => client.listTools(),
      close: () => client.close(),
    };
  },
};
