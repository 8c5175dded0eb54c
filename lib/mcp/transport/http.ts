import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import { messageOf, UsageFailure } from "../../errors/failure.ts";
import { stringifyExact } from "../../json/exact.ts";
import { Front } from "../server.ts";
import { bracketed, gateFor, httpError, refusal, TOKEN_VARIABLE } from "./http_auth.ts";
import { Sessions } from "./http_sessions.ts";
import { Incoming, Rejection } from "./incoming.ts";
import type { Settings } from "../settings.ts";
import { atMost, stopRequested } from "../waiting.ts";

/** Within the 30 s that Kubernetes allows between SIGTERM and SIGKILL. */
const DRAIN_MS = 25_000;
const LAST_BYTES_MS = 2_000;

/** Serves Streamable HTTP at `/mcp`. Resolves after a signal, once the kiln is closed. */
export async function serveHttp(
  settings: Settings,
  address: { hostname: string; port: number },
): Promise<void> {
  const gate = gateFor(address.hostname, (name) => Deno.env.get(name));
  // Not even an installer or an unsandboxed tool inherits it.
  Deno.env.delete(TOKEN_VARIABLE);
  const stateless = settings.options.readOnly;
  const front = new Front(settings, { stateless });
  const perRequest = createMcpHandler(({ era }) => front.server({ era, lasting: false }));
  const sessions = new Sessions(() => front.server({ era: "legacy", lasting: true }));
  front.onChange = () => perRequest.notify.toolsChanged();
  let stopping = false;

  async function respond(request: Request, info: Deno.ServeHandlerInfo): Promise<Response> {
    const { pathname } = URL.parse(request.url) ?? {};
    if (stopping) return httpError(503, "The server is stopping. Nothing was run; try again.");
    if (pathname === "/health") return Response.json({ status: "ok" });
    if (pathname !== "/mcp") return httpError(404, "Nothing is here. MCP is served at /mcp.");
    const refused = refusal(gate, request.headers);
    if (refused) return refused;
    const parsedBody = request.method === "POST" ? await bodyOf(request) : undefined;
    if (parsedBody instanceof Response) return parsedBody;
    await front.load();
    if (stateless || !await isLegacyRequest(request, parsedBody)) {
      return perRequest.fetch(request, { parsedBody });
    }
    return sessions.fetch(request, { parsedBody, ended: info.completed.catch(() => {}) });
  }

  const stop = stopRequested();
  const server = listen(address, (request, info) => front.inFlight.track(respond(request, info)));
  await front.load();
  if (gate.generated) {
    console.error(`${TOKEN_VARIABLE} is not set, so this run's bearer token is: ${gate.token}`);
  }
  console.error(`toolkiln serves http://${bracketed(address.hostname)}:${server.addr.port}/mcp`);

  await stop;
  stopping = true;
  const closed = server.shutdown();
  await atMost(DRAIN_MS, front.inFlight.drained());
  await Promise.all([perRequest.close(), sessions.close()]);
  await front.close();
  await atMost(LAST_BYTES_MS, closed);
}

function listen(
  address: { hostname: string; port: number },
  handler: Deno.ServeHandler,
): Deno.HttpServer<Deno.NetAddr> {
  // Deno warns that a request's signal also fires after success, and a compiled binary ignores the
  // flag that would stop that.
  const { warn } = console;
  console.warn = (...words) => /^Deno\.serve: request\.signal/.test(words[0]) || warn(...words);
  try {
    return Deno.serve({ ...address, onListen() {} }, handler);
  } catch (error) {
    throw new UsageFailure(
      `Cannot listen on ${bracketed(address.hostname)}:${address.port}: ${messageOf(error)}. ` +
        "Give --http another address.",
    );
  }
}

/** The JSON that was posted, with every digit; or the answer to a body that is none. */
async function bodyOf(request: Request): Promise<unknown> {
  const incoming = new Incoming();
  try {
    for await (const chunk of request.body ?? []) incoming.push(chunk);
  } catch {
    return httpError(400, "The body was cut short. Send the request again.");
  }
  const json = incoming.json();
  if (json === undefined) return httpError(400, "The body is empty. Post a JSON-RPC message.");
  if (!(json instanceof Rejection)) return json;
  return new Response(stringifyExact(json), {
    status: incoming.oversized ? 413 : 400,
    headers: { "content-type": "application/json" },
  });
}
