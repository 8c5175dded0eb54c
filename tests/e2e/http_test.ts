import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { catalogOf, ECHO, READER, SPIN, tool } from "../support/entries.ts";
import { descendants, stateOf } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";
import { connect, listen, run, SDK_CLIENTS, YES } from "../support/server.ts";
import { until } from "../support/until.ts";

const READ_ONLY = ["--read-only", "--trust-catalog"];
const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
const HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};
const onWindows = Deno.build.os === "windows";

/** `fetch` may not set a Host. */
function post({ url, token }, body, headers = {}) {
  headers = { ...HEADERS, ...(token && { authorization: `Bearer ${token}` }), ...headers };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers, agent: false }, async (response) => {
      const text = (await response.setEncoding("utf8").toArray()).join("");
      resolve({ status: response.statusCode, headers: response.headers, text });
    }).on("error", reject).end(body);
  });
}

for (const client of SDK_CLIENTS) {
  Deno.test(`${client} over HTTP: prompts, notifications and progress`, async () => {
    using space = scratch({ "data/note.txt": "granted" });
    await using http = await listen(space);
    await using other = await connect(space, { client, http });
    await using kiln = await connect(space, { client, http, answer: YES });
    assert.equal((await kiln.add(READER)).state, "ready");
    assert.equal(kiln.prompts.length, 1);
    assert.equal(await other.result("reader"), "granted");
    await until(() => kiln.changes > 0 && other.changes > 0);

    await kiln.add(SPIN);
    const before = new Set(descendants(http.child.pid));
    const cancel = new AbortController();
    const onprogress = () => {
      descendants(http.child.pid).forEach((pid) => before.add(pid));
      cancel.abort();
    };
    await assert.rejects(kiln.call("spin", {}, { signal: cancel.signal, onprogress }));
    if (Deno.build.os === "linux") await until(() => [...before].some((pid) => !stateOf(pid)));
    assert.equal(await kiln.result("reader"), "granted");
    assert.match(http.stderr, /^toolkiln serves \S+\n$/);
  });

  Deno.test(
    `${client} over HTTP: a stop lets a running call finish`,
    { ignore: onWindows },
    async () => {
      const body =
        'context.progress(1); await new Promise((go) => setTimeout(go, 700)); return "done";';
      using space = scratch(catalogOf([tool("slow", body)]));
      await using http = await listen(space, { flags: ["--trust-catalog"] });
      await using kiln = await connect(space, { client, http });
      assert.equal(await kiln.result("slow", {}, { onprogress: http.stop }), "done");
      assert.equal((await http.stop()).code, 0);
    },
  );
}

Deno.test("a request needs the token, and a Host and Origin of this server", async () => {
  using space = scratch();
  const env = { TOOLKILN_TOKEN: "", TOOLKILN_HOSTS: "tools.example" };
  await using http = await listen(space, { flags: READ_ONLY, env });
  const server = { url: http.url, token: /token is: (\S{40,})/.exec(http.stderr)[1] };
  const status = async (headers) => (await post(server, PING, headers)).status;
  assert.equal(await status(), 200);
  assert.equal(await status({ host: "tools.example", origin: "https://tools.example" }), 200);
  assert.equal(await status({ host: "evil.example" }), 403);
  assert.equal(await status({ origin: "http://evil.example" }), 403);
  assert.equal(await status({ authorization: `Bearer ${server.token}x` }), 401);
  const bare = await post({ url: http.url }, PING);
  assert.equal(bare.status, 401);
  assert.match(bare.headers["www-authenticate"], /^Bearer/);
  assert.deepEqual(await (await fetch(new URL("/health", http.url))).json(), { status: "ok" });
  space.write("toolkiln.jsonc", "{");
  const unhealthy = await fetch(new URL("/health", http.url));
  assert.deepEqual([unhealthy.status, await unhealthy.json()], [503, { status: "unavailable" }]);

  const taken = await run(space, ["--http", new URL(http.url).host]);
  assert.equal(taken.code, 2);
  assert.match(taken.stderr, /Cannot listen/);
});

Deno.test("bodies keep every digit, and a bad one gets an error", async () => {
  using space = scratch(catalogOf([ECHO]));
  await using http = await listen(space, { flags: READ_ONLY });
  const call = (value) =>
    post(
      http,
      `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"echo","arguments":{"a":${value}}},"id":9}`,
    );
  const rows = [["nope", 400], ["[".repeat(1e5) + "]".repeat(1e5), 400], [
    `"${"x".repeat(68e6)}"`,
    413,
  ]];
  for (const [value, expected] of rows) {
    const { status, text } = await call(value);
    assert.deepEqual([status, JSON.parse(text).id], [expected, 9]);
  }
  assert.match((await call(`"${"x".repeat(5e6)}"`)).text, /truncated/);
  const { text, headers } = await call("1915883588174806058");
  assert.match(text, /1915883588174806058/);
  assert.equal(headers["mcp-session-id"], undefined);
});

Deno.test("no tool gets the token, whatever it was granted", async () => {
  const body = "return [process.env.TOOLKILN_TOKEN?.length ?? 0, process.env.OTHER?.length ?? 0];";
  using space = scratch(catalogOf([
    tool("other", body, { permissions: { env: ["OTHER"] } }),
    tool("named", body, { permissions: { env: ["TOOLKILN_TOKEN"] } }),
    tool("free", body, { permissions: { unsandboxed: true } }),
  ]));
  const flags = [...READ_ONLY, "--allow-env", "--allow-unsandboxed"];
  await using http = await listen(space, { flags, env: { OTHER: "a value" } });
  await using kiln = await connect(space, { client: "2.x", http });
  assert.deepEqual(await kiln.result("other"), [0, 7]);
  assert.equal((await kiln.result("free"))[0], 0);
  const { isError, structuredContent } = await kiln.call("named");
  assert.ok(isError || structuredContent.result[0] === 0);
});

const ignore = Deno.build.os !== "linux";
Deno.test("on a replica, hanging up cancels the call", { ignore }, async () => {
  using space = scratch(catalogOf([SPIN]));
  await using http = await listen(space, { flags: READ_ONLY });
  const params = { name: "spin", _meta: { progressToken: 1 } };
  const response = await fetch(http.url, {
    method: "POST",
    headers: { ...HEADERS, authorization: `Bearer ${http.token}` },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  let busy;
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    busy = descendants(http.child.pid);
    if (text.includes("notifications/progress")) break;
  }
  await until(() => busy.some((pid) => !stateOf(pid)));
});

Deno.test("2.x over HTTP: a silent call is answered late, or ends when it is cancelled", async () => {
  const body = `Deno.writeTextFileSync("out/started", "");
    await new Promise((go) => setTimeout(go, args.ms));
    return "done";`;
  const fields = { permissions: { write: ["out"] }, keep_alive: true, timeout_ms: 300_000 };
  using space = scratch({ "out/keep": "", ...catalogOf([tool("silent", body, fields)]) });
  await using http = await listen(space, { flags: ["--trust-catalog", "--allow-write"] });
  await using kiln = await connect(space, { client: "2.x", http });
  const cancel = new AbortController();
  const call = kiln.call("silent", { ms: 290_000 }, { signal: cancel.signal });
  await until(() => existsSync(`${space.project}/out/started`));
  cancel.abort();
  await assert.rejects(call);
  // A keep_alive tool takes one call at a time, so this one runs only once the first has ended.
  assert.equal(await kiln.result("silent", { ms: 1_200 }), "done");
});

Deno.test("a server for other machines does not offer the user's personal tools", async () => {
  using space = scratch();
  const mine = { ...tool("mine", "return 1;"), personal: true };
  {
    await using http = await listen(space);
    await using local = await connect(space, { client: "2.x", http });
    await local.add(mine);
    assert.equal(await local.result("mine"), 1);
  }
  await using http = await listen(space, { env: { TOOLKILN_HOSTS: "tools.example.com" } });
  await using team = await connect(space, { client: "2.x", http });
  assert.deepEqual((await team.reply("list_tools")).tools, []);
  assert.match(await team.error("call_tool", { name: "mine" }), /No tool is named/);
  assert.match(await team.error("add_tool", mine), /no personal tools/);
});
