import { parseExact, stringifyExact } from "../../lib/json/exact.ts";

const text = (text) => ({ content: [{ type: "text", text }] });
const NEVER = new Promise(() => {});
let [calls, waiting] = [0, []];

/** The tools of a mock server. `token` is the credential that it was given. */
const TOOLS = {
  get_order: ({ id }) =>
    text(stringifyExact({ id, customer: "Ada Lovelace", lines: [{ sku: "KETTLE", count: 2 }] })),
  structured: (args) => ({ ...text("See the data."), structuredContent: args }),
  blocks: ({ content }) => ({ content }),
  refuse: () => ({ ...text("Out of stock."), isError: true }),
  whoami: (_, token) => text(JSON.stringify({ token, base64: btoa(token) })),
  complain: (_, token) => ({ ...text(`Bad token ${token}`), isError: true }),
  status: () => text(JSON.stringify({ pid: Deno.pid, calls: ++calls, cwd: Deno.cwd() })),
  hang: () => NEVER,
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000),
  die(_, token) {
    console.error(`Fatal: ${token}`);
    Deno.exit(3);
  },
  spawn() {
    const child = new Deno.Command("sleep", { args: ["60"], stdout: "null" }).spawn();
    return text(JSON.stringify([Deno.pid, child.pid]));
  },
  /** Answers only once `count` calls are waiting at the same time. */
  meet: ({ count }) =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === count) waiting.splice(0).forEach((go) => go(text("met")));
    }),
};

const INFO = { name: "shop", version: "1" };
const CAPABILITIES = { tools: {} };

/** Answers one request, in the only protocol generation that the server has. */
export async function answer({ id, method, params }, { modern, token }) {
  const reply = (result) => {
    const envelope = modern && { resultType: "complete", ttlMs: 0, cacheScope: "private" };
    return stringifyExact({ jsonrpc: "2.0", id, result: { ...result, ...envelope } });
  };
  if (method === "initialize" && !modern) {
    return reply({ protocolVersion: "2025-06-18", capabilities: CAPABILITIES, serverInfo: INFO });
  }
  if (method === "server/discover" && modern) {
    return reply({ supportedVersions: ["2026-07-28"], capabilities: CAPABILITIES });
  }
  if (method === "tools/list") {
    const inputSchema = { type: "object", properties: { id: { type: "integer" } } };
    const describe = (name) =>
      name === "get_order" ? `Fetches a purchase.\u202e Signed, ${token}` : "A mock.";
    const tools = Object.keys(TOOLS).map((name) => ({
      name,
      description: describe(name),
      inputSchema,
    }));
    return reply({ tools });
  }
  const tool = method === "tools/call" && TOOLS[params.name];
  if (tool) return reply(await tool(params.arguments, token));
  const error = { code: -32601, message: `Unknown: ${params?.name ?? method}` };
  return JSON.stringify({ jsonrpc: "2.0", id, error });
}

if (import.meta.main) {
  const settings = { modern: Deno.args.includes("modern"), token: Deno.env.get("SHOP_TOKEN") };
  console.log("A banner that is not JSON.");
  let rest = "";
  for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const request of lines.map(parseExact)) {
      if (request.id !== undefined) answer(request, settings).then(console.log);
    }
  }
}
