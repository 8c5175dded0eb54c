import { serveStdio as serveBothGenerations } from "@modelcontextprotocol/server/stdio";
import { Front } from "../server.ts";
import { LineTransport } from "./line_transport.ts";
import type { Settings } from "../settings.ts";
import { atMost, stopRequested } from "../waiting.ts";

/** Lets `cat requests | toolkiln` see its quick answers, and keeps no client waiting. */
const LAST_WORDS_MS = 500;

/** Serves one client. Resolves when it has gone or a signal came, and the kiln is closed. */
export async function serveStdio(settings: Settings): Promise<void> {
  const front = new Front(settings);
  const transport = new LineTransport();
  const connection = serveBothGenerations(({ era }) => {
    // The handshake is answered before any timer fires; the rest loads while the client reads it.
    setTimeout(() => front.load());
    return front.server({ era, lasting: true });
  }, { transport });

  const lastWords = async (): Promise<void> => {
    await transport.ended;
    await front.load();
    await atMost(LAST_WORDS_MS, front.inFlight.drained());
  };
  await Promise.race([lastWords(), stopRequested()]);
  await connection.close();
  await Promise.all([front.close(), atMost(LAST_WORDS_MS, transport.flushed())]);
}
