import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { boundProject } from "./bound_tool.ts";
import { KEY, mockApi, withVariables } from "./mock_api.ts";

const test = (name, fn) => Deno.test(name, { ignore: Deno.build.os !== "linux" }, fn);

/** It returns all that it saw backwards, so that masking cannot hide a leak from these tests. */
const FETCH = `export async function main({ url, ...init }) {
  const fill = (text) => text.replaceAll("@KEY", Deno.env.get("KEY"));
  const options = JSON.parse(fill(JSON.stringify(init)));
  if (init.basic) options.headers = { authorization: "Basic " + btoa(options.basic) };
  if (init.padding) options.body += "y".repeat(init.padding);
  const response = await fetch(fill(url), options);
  const text = await response.text();
  const saw = [response.statusText, response.url, ...response.headers, text.slice(-2000), text.length];
  return [...saw.join("\\n")].reverse().join("");
}`;
const BEARER = { headers: { authorization: "Bearer @KEY" } };
const PLACEHOLDER = /toolkiln_placeholder_\w{32}/;

async function fetcher(project, permissions) {
  const name = await project.add("javascript", FETCH, permissions);
  return async (path, init = {}) => {
    const url = path.startsWith("/") ? project.api.url + path : path;
    return [...await project.kiln.result(name, { url, ...init })].reverse().join("");
  };
}

for (const secure of [true, false]) {
  test(`the value goes only where credentials go, over ${secure ? "TLS" : "the loopback"}`, async () => {
    await using project = await boundProject({ secure });
    const fetch = await fetcher(project);
    const headers = { authorization: "Bearer @KEY", "x-api-key": "@KEY", "user-agent": "@KEY" };
    await fetch("/@KEY?api_key=@KEY&q=@KEY", { method: "POST", headers, body: "@KEY" });
    await fetch("/", { basic: "me:@KEY" });
    const [first, basic] = project.api.seen;
    assert.equal(first.headers.authorization, `Bearer ${KEY}`);
    assert.deepEqual([first.headers["x-api-key"], first.query.api_key], [KEY, KEY]);
    for (const other of [first.path, first.query.q, first.headers["user-agent"], first.body]) {
      assert.match(other, PLACEHOLDER);
    }
    assert.equal(basic.headers.authorization, `Basic ${btoa(`me:${KEY}`)}`);
  });
}

test("no echo reaches the tool, and no redirect takes the value elsewhere", async () => {
  await using project = await boundProject();
  await using other = await mockApi({ tls: project.tls });
  const fetch = await fetcher(project, { net: [project.api.host, other.host] });
  for (const coding of ["", "gzip", "deflate", "br", "zstd"]) {
    for (const split of ["", "1"]) {
      const saw = await fetch(`/echo?key=@KEY&coding=${coding}&split=${split}`, BEARER);
      assert.match(saw, /"authorization":"Bearer toolkiln_placeholder_/);
      assert.doesNotMatch(saw, /CANARY/);
      assert.equal(project.api.seen.at(-1).query.key, KEY);
    }
  }
  assert.doesNotMatch(
    await fetch("/echo", { basic: "me:@KEY" }),
    RegExp(btoa(`me:${KEY}`).slice(8, 24)),
  );
  assert.match(await fetch("/large", BEARER), /"Bearer \*{34}".*\n3000\d{3}$/);
  await assert.rejects(
    fetch("/echo?coding=unknown", BEARER),
    /content coding that cannot be searched/,
  );

  assert.doesNotMatch(await fetch("/moved?key=@KEY"), /CANARY/);
  assert.partialDeepStrictEqual(project.api.seen.at(-1), { path: "/", query: { key: KEY } });
  await fetch(`/redirect?to=${other.url}`, { headers: { "x-api-key": "@KEY" } });
  assert.equal(project.api.seen.at(-1).headers["x-api-key"], KEY);
  assert.match(other.seen[0].headers["x-api-key"], PLACEHOLDER);
});

test("a binding is narrowed to methods and paths, and widened to fields and the body", async () => {
  const binding = { methods: ["POST"], paths: ["/v1", "/mirror"], fields: ["x-own"], body: true };
  await using project = await boundProject({ binding });
  const fetch = await fetcher(project);
  const sent = async (path, init) => {
    await fetch(path, { method: "POST", ...init, headers: { "x-own": "@KEY", ...init?.headers } });
    return project.api.seen.at(-1);
  };
  assert.equal((await sent("/v1/a")).headers["x-own"], KEY);
  const override = { headers: { "x-http-method-override": "DELETE" } };
  for (
    const [path, init] of [["/v1", { method: "PUT" }], ["/v1", override], ["/v10"], ["/v1/..%2fa"]]
  ) {
    assert.match((await sent(path, init)).headers["x-own"], PLACEHOLDER);
  }
  const form = { "content-type": "application/x-www-form-urlencoded" };
  const { body } = await sent("/v1/token", { headers: form, body: "client_secret=@KEY" });
  assert.equal(new URLSearchParams(body).get("client_secret"), KEY);
  const long = await sent("/mirror", { body: "@KEY", padding: 5_000_000 });
  assert.equal(long.body.replace(PLACEHOLDER, ""), "y".repeat(5_000_000));
});

test("a stream flows as it comes, and a WebSocket works without its echo", async () => {
  await using project = await boundProject();
  const source = `export async function main({ url }) {
    const events = (await fetch(url + "/events")).body.pipeThrough(new TextDecoderStream());
    const parts = [];
    for await (const part of events) parts.push(part), await (await fetch(url + "/resume")).text();
    const listen = (query) => new Promise((resolve) => {
      const socket = new WebSocket(url.replace("http", "ws") + query);
      socket.onopen = () => socket.send("hello");
      socket.onmessage = ({ data }) => resolve(data === Deno.env.get("KEY"));
      socket.onerror = ({ message }) => resolve(message);
    });
    return [parts, await listen("?token=" + Deno.env.get("KEY"))];
  }`;
  const name = await project.add("javascript", source);
  const [parts, echoed] = await project.kiln.result(name, { url: project.api.url });
  assert.deepEqual([parts, echoed], [["first", "last"], true]);
  assert.equal(project.api.seen.at(-1).query.token, KEY);
  const upgrade = `-H "Connection: upgrade" -H "Upgrade: websocket" ${project.api.url}/?decline=1`;
  const declined = await project.add("bash", `curl -sS -w " %{http_code}" ${upgrade}`);
  assert.equal(await project.kiln.result(declined), "no 403");
});

test("the host is verified, the tool cannot name another, and pinning is explained", async () => {
  await using project = await boundProject();
  await using other = await mockApi({ tls: project.tls });
  const { kiln, api, tls } = project;
  const script = `curl -sS -H "Host: other.test" -u "me:$KEY" ${api.url}`;
  await kiln.result(await project.add("bash", script));
  assert.equal(api.seen[0].headers.host, api.host);

  // Only the user's own authority is trusted here, so the call succeeds only if TLS is left closed.
  const pinned = (url) => `curl -sS --cacert ${tls.authority} ${url}`;
  const permissions = { read: [tls.authority], net: [api.host, other.host] };
  assert.equal(await kiln.result(await project.add("bash", pinned(other.url), permissions)), "ok");
  const refused = kiln.result(await project.add("bash", pinned(api.url), permissions));
  await assert.rejects(refused, /pins certificates/);

  using _ = withVariables({ SSL_CERT_FILE: undefined });
  await assert.rejects((await fetcher(project))("/", BEARER), /proxy ended a request.*certificate/);
  assert.equal(api.seen.length, 1);
});

test("the user's own proxy carries the request, and plain HTTP never gets the value", async () => {
  await using project = await boundProject({ binding: { hosts: ["api.test"] } });
  const asked = [];
  const proxy = createServer(({ url, headers }, response) => {
    asked.push(`${url} ${headers.authorization}`);
    response.end();
  }).on("connect", ({ url }, client) => {
    asked.push(url);
    const host = connect(
      project.api.port,
      "127.0.0.1",
      () => client.write("HTTP/1.1 200 OK\r\n\r\n"),
    );
    client.on("error", () => {}).pipe(host).on("error", () => {}).pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  using stack = new DisposableStack();
  stack.defer(() => proxy.close());
  const address = `http://127.0.0.1:${proxy.address().port}`;
  stack.use(withVariables({ https_proxy: address, http_proxy: address, no_proxy: "none.test" }));
  const fetch = await fetcher(project, { net: ["api.test"] });
  await fetch("https://api.test/", BEARER);
  await fetch("http://api.test/", BEARER);
  assert.equal(project.api.seen[0].headers.authorization, `Bearer ${KEY}`);
  assert.equal(asked[0], "api.test:443");
  assert.match(asked[1], PLACEHOLDER);
});

test("a tool that could listen in the host's place is refused", async () => {
  await using project = await boundProject({ secure: false });
  await assert.rejects(
    (await fetcher(project, { listen: true }))("/", BEARER),
    /take the host's place/,
  );
});

test("another protocol on a bound host passes unopened, whichever side speaks first", async () => {
  await using project = await boundProject({ binding: { hosts: ["localhost"] } });
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const greeted = (async () => {
    for (const waits of [false, true]) {
      using connection = await listener.accept();
      if (waits) await connection.read(new Uint8Array(64));
      await connection.write(new TextEncoder().encode("hello\n"));
    }
  })();
  const open = `exec 5<>/dev/tcp/localhost/${listener.addr.port}`;
  const source = `${open}; read -r a <&5; ${open}; echo ping >&5; read -r b <&5; echo "$a $b"`;
  const name = await project.add("bash", source, { net: ["localhost"] });
  assert.equal(await project.kiln.result(name), "hello hello");
  await greeted;
});
