import assert from "node:assert/strict";
import { McpServer } from "@modelcontextprotocol/server";
import { Sessions } from "../../lib/mcp/transport/http_sessions.ts";
import { until } from "../support/until.ts";

const IDENTITY = { name: "test", version: "1" };
const HELLO = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: IDENTITY };
const NEVER = new Promise(() => {});

function opened(keeping) {
  const servers = [];
  const sessions = new Sessions(() => servers[servers.push(new McpServer(IDENTITY)) - 1], keeping);
  async function post(id, ended = Promise.resolve()) {
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(id && { "mcp-session-id": id }),
    };
    const message = id ? { method: "ping" } : { method: "initialize", params: HELLO };
    const request = new Request("http://localhost/mcp", { method: "POST", headers });
    const parsedBody = { jsonrpc: "2.0", id: 1, ...message };
    const response = await sessions.fetch(request, { parsedBody, ended });
    await response.text();
    return { status: response.status, id: response.headers.get("mcp-session-id") };
  }
  return { servers, post, [Symbol.asyncDispose]: () => sessions.close() };
}

Deno.test("an idle session expires, and one with an open stream does not", async () => {
  await using site = opened({ idleMs: 20, sessions: 10 });
  const [busy, idle] = [await site.post(undefined, NEVER), await site.post()];
  await until(() => !site.servers[1].isConnected());
  assert.equal((await site.post(idle.id)).status, 404);
  assert.equal((await site.post(busy.id)).status, 200);
});

Deno.test("past the limit the idlest session goes, and never a busy one", async () => {
  await using site = opened({ idleMs: 60_000, sessions: 2 });
  const [first, second] = [await site.post(), await site.post()];
  await site.post(first.id);
  await site.post(undefined, NEVER);
  assert.equal((await site.post(second.id)).status, 404);
  assert.equal((await site.post(first.id, NEVER)).status, 200);
  assert.equal((await site.post()).status, 503);
});
