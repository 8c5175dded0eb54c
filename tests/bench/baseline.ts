// The two servers that toolkiln is measured against, on the same SDK. The tool "floor" runs
// nothing. A tool named for a language starts that interpreter, unconfined, for each call.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const commands = JSON.parse(Deno.env.get("COMMANDS") ?? "{}");

async function run(name, args) {
  if (name === "floor") return args.n * args.n;
  const [command, ...words] = commands[name];
  const input = name === "bash" ? String(args.n) : JSON.stringify(args);
  const { stdout } = await new Deno.Command(command, { args: [...words, input] }).output();
  return JSON.parse(new TextDecoder().decode(stdout));
}

serveStdio(() => {
  const server = new Server({ name: "baseline", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools: [] }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const reply = { result: await run(params.name, params.arguments) };
    return { content: [{ type: "text", text: JSON.stringify(reply) }], structuredContent: reply };
  });
  return server;
});
