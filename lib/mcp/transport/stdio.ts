import { serveStdio as serveBothGenerations } from "@modelcontextprotocol/server/stdio";
import { atMost } from "../../concurrency/at_most.ts";
import { ServerFactory } from "../server.ts";
import { LineTransport } from "./line_transport.ts";
import type { Settings } from "../settings.ts";
import { stopRequested } from "./stop_signal.ts";

/** After stdin closes, quick answers still go out for this long, as `cat requests | toolkiln` needs. */
const DRAIN_MS = 500;

/** Serves one client. Resolves when it has gone or a signal came, and the kiln is closed. */
export async function serveStdio(settings: Settings): Promise<void> {
  const servers = new ServerFactory(settings);
  const transport = new LineTransport();
  const connection = serveBothGenerations(async ({ era }) => {
    const server = await servers.createFor({ era, lasting: true });
    // The handshake is answered before any timer fires; the rest loads while the client reads it.
    setTimeout(() => servers.load());
    return server;
  }, { transport });

  const drain = async (): Promise<void> => {
    await transport.ended;
    await servers.load();
    await atMost(DRAIN_MS, servers.inFlight.drained());
  };
  await Promise.race([drain(), stopRequested()]);
  await connection.close();
  await Promise.all([servers.close(), atMost(DRAIN_MS, transport.flushed())]);
}
