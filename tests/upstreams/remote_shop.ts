import { createHash } from "node:crypto";
import { parseExact } from "../../lib/json/exact.ts";
import { answer } from "./shop.ts";

/**
 * The mock server over HTTP on the loopback, with an OAuth authority beside it. It wants the header
 * `X-Api-Key` to be `key`, or with `oauth`, a token. The older protocol has sessions and streams.
 */
export function serveShop({ modern = false, key, oauth = false } = {}) {
  const shop = { sessions: new Set(), accessToken: undefined, refreshToken: undefined, grants: 0 };
  let challenge;
  const authority = {
    "/.well-known/oauth-protected-resource/mcp": () =>
      Response.json({ resource: shop.url, authorization_servers: [origin] }),
    "/.well-known/oauth-authorization-server": () =>
      Response.json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      }),
    "/register": async (request) => Response.json({ ...await request.json(), client_id: "kiln" }),
    "/authorize"(request) {
      const asked = new URL(request.url).searchParams;
      challenge = asked.get("code_challenge");
      return Response.redirect(`${asked.get("redirect_uri")}?code=c&state=${asked.get("state")}`);
    },
    async "/token"(request) {
      const form = await request.formData();
      const proof = createHash("sha256").update(form.get("code_verifier") ?? "").digest(
        "base64url",
      );
      if (proof !== challenge && form.get("refresh_token") !== shop.refreshToken) {
        return Response.json({ error: "invalid_grant" }, { status: 400 });
      }
      shop.grants++;
      [shop.accessToken, shop.refreshToken] = [crypto.randomUUID(), crypto.randomUUID()];
      const tokens = { access_token: shop.accessToken, refresh_token: shop.refreshToken };
      return Response.json({ ...tokens, token_type: "Bearer" });
    },
  };

  async function serveMcp(request) {
    const token = oauth ? shop.accessToken : key;
    const sent = request.headers.get(oauth ? "authorization" : "x-api-key")?.replace("Bearer ", "");
    if (sent !== token || oauth && !token) return new Response(null, { status: 401 });
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const message = parseExact(await request.text());
    const headers = { "content-type": modern ? "application/json" : "text/event-stream" };
    const session = request.headers.get("mcp-session-id");
    if (!modern && message.method === "initialize") {
      shop.sessions.add(headers["mcp-session-id"] = crypto.randomUUID());
    } else if (!modern && !shop.sessions.has(session)) {
      return new Response(null, { status: session ? 404 : 400 });
    }
    if (message.id === undefined) return new Response(null, { status: 202 });
    if (message.params?.name === "drop") return new Response(": Goodbye.\n\n", { headers });
    const text = await answer(message, { modern, token });
    return new Response(modern ? text : `event: message\ndata: ${text}\n\n`, { headers });
  }

  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => (authority[new URL(request.url).pathname] ?? serveMcp)(request),
  );
  const origin = `http://127.0.0.1:${server.addr.port}`;
  let stopped;
  const stop = () => stopped ??= server.shutdown();
  return Object.assign(shop, { url: `${origin}/mcp`, stop, [Symbol.asyncDispose]: stop });
}
