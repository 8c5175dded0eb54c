import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import { atMost } from "../../concurrency/at_most.ts";
import { messageOf, UsageFailure } from "../../errors/failure.ts";
import { isJsonObject, stringifyExact } from "../../json/exact.ts";
import { ServerFactory } from "../server.ts";
import { withHeartbeat } from "./heartbeat.ts";
import {
  bracketed,
  checkRequest,
  httpError,
  isShared,
  readHttpAuth,
  TOKEN_VARIABLE,
} from "./http_auth.ts";
import { Sessions } from "./http_sessions.ts";
import { Incoming, Rejection } from "./incoming.ts";
import type { Settings } from "../settings.ts";
import { stopRequested } from "./stop_signal.ts";

/** Within the 30 s that Kubernetes allows between SIGTERM and SIGKILL. */
const DRAIN_MS = 25_000;
const LAST_BYTES_MS = 2_000;

/** Serves Streamable HTTP at `/mcp`. Resolves after a signal, once the kiln is closed. */
export async function serveHttp(
  settings: Settings,
  address: { hostname: string; port: number },
): Promise<void> {
  const auth = readHttpAuth(address.hostname, (name) => Deno.env.get(name));
  // This keeps the token from installers and unsandboxed tools, which inherit the environment.
  Deno.env.delete(TOKEN_VARIABLE);
  if (settings.project.root && isShared(auth)) {
    settings = { ...settings, project: { ...settings.project, shared: true } };
  }
  const stateless = settings.options.readOnly;
  const servers = new ServerFactory(settings, { stateless });
  await servers.loadSkills();
  const perRequest = createMcpHandler(({ era }) => servers.createFor({ era, lasting: false }));
  const sessions = new Sessions(() => servers.create({ era: "legacy", lasting: true }));
  servers.onChange = () => perRequest.notify.toolsChanged();
  let stopping = false;

  async function respond(request: Request, info: Deno.ServeHandlerInfo): Promise<Response> {
    const { pathname } = URL.parse(request.url) ?? {};
    if (stopping) return httpError(503, "The server is stopping. Nothing was run; try again.");
    const service = await servers.load();
    if (pathname === "/health") {
      // No token is needed here, so the answer gives no detail.
      if (service.isHealthy()) return Response.json({ status: "ok" });
      return Response.json({ status: "unavailable" }, { status: 503 });
    }
    if (pathname !== "/mcp") return httpError(404, "Nothing is here. MCP is served at /mcp.");
    const refused = checkRequest(auth, request.headers);
    if (refused) return refused;
    const parsedBody = request.method === "POST" ? await readBody(request) : undefined;
    if (parsedBody instanceof Response) return parsedBody;
    if (stateless || !await isLegacyRequest(request, parsedBody)) {
      const answer = (request: Request): Promise<Response> =>
        servers.inFlight.track(perRequest.fetch(request, { parsedBody }));
      const isCall = isJsonObject(parsedBody) && parsedBody.method === "tools/call";
      return isCall ? withHeartbeat(request, answer) : answer(request);
    }
    return sessions.fetch(request, { parsedBody, ended: info.completed.catch(() => {}) });
  }

  const stop = stopRequested();
  const server = listen(address, (request, info) => servers.inFlight.track(respond(request, info)));
  await servers.load();
  if (auth.generated) {
    console.error(`${TOKEN_VARIABLE} is not set, so this run's bearer token is: ${auth.token}`);
  }
  console.error(`toolkiln serves http://${bracketed(address.hostname)}:${server.addr.port}/mcp`);

  await stop;
  stopping = true;
  const closed = server.shutdown();
  await atMost(DRAIN_MS, servers.inFlight.drained());
  await Promise.all([perRequest.close(), sessions.close()]);
  await servers.close();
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

/** Returns the posted JSON with every digit kept, or the error response if the body is not JSON. */
async function readBody(request: Request): Promise<unknown> {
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
