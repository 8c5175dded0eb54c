/**
 * Serves `answer(path)` on loopback, and records each path asked for. With `authorization`, any
 * other such header is refused, in words that repeat it, as a careless registry's would.
 * `hold(path)` may return a promise to delay an answer.
 */
export function serveRegistry(answer, { authorization, tls } = {}) {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {}, ...tls }, respond);
  const registry = {
    url: `${tls ? "https" : "http"}://127.0.0.1:${server.addr.port}`,
    requests: [],
    hold: () => {},
    stop: () => server.shutdown(),
    [Symbol.asyncDispose]: () => server.shutdown(),
  };

  async function respond(request) {
    const path = decodeURIComponent(new URL(request.url).pathname);
    registry.requests.push(path);
    const given = request.headers.get("authorization");
    if (authorization && given !== authorization) {
      return Response.json({ error: `Unknown credentials ${given}` }, { status: 401 });
    }
    await registry.hold(path);
    return answer(path) ?? Response.json({ error: "Not found" }, { status: 404 });
  }
  return registry;
}
