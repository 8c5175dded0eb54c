import { UsageFailure } from "../../errors/failure.ts";
import type { Command, Invocation } from "../arguments/command.ts";
import { SERVE_FLAGS } from "../arguments/flags.ts";
import { settingsFrom } from "../arguments/settings.ts";

export const command: Command = {
  operands: [],
  summary: "Serve MCP over stdio or HTTP (the default command)",
  flags: SERVE_FLAGS,
  examples: [
    "--allow-read=data --allow-net=api.github.com",
    "--http 127.0.0.1:8080 --read-only --trust-catalog",
  ],
  run,
};

async function run({ flags }: Invocation): Promise<void> {
  const settings = settingsFrom(flags, "agent");
  if (flags.http !== undefined) {
    const address = addressOf(flags.http);
    const { serveHttp } = await import("../../mcp/transport/http.ts");
    await serveHttp(settings, address);
    return;
  }
  if (Deno.stdin.isTerminal()) {
    console.error("Waiting for an MCP client on stdin. See toolkiln --help; Ctrl-C stops.");
  }
  const { serveStdio } = await import("../../mcp/transport/stdio.ts");
  await serveStdio(settings);
}

function addressOf(text: string): { hostname: string; port: number } {
  const [, ipv6, name, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d+)$/i.exec(text) ?? [];
  if (!(Number(port) <= 65535)) {
    throw new UsageFailure(`--http needs HOST:PORT, such as 127.0.0.1:8080; found "${text}".`);
  }
  return { hostname: ipv6 || name || "127.0.0.1", port: Number(port) };
}
