import assert from "node:assert/strict";
import { catalogOf, ECHO, SPIN, tool } from "../support/entries.ts";
import { descendants, stateOf } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";
import { connect, run } from "../support/server.ts";
import { until } from "../support/until.ts";

const flags = ["--trust-catalog"];
const ignore = Deno.build.os !== "linux";

Deno.test("a bad message gets an error under its id, and the connection lives", async () => {
  using space = scratch(catalogOf([ECHO]));
  await using kiln = await connect(space, { flags });
  // The id comes last, as the official client sends it.
  const call = (args, id) =>
    `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"echo","arguments":${args}},"id":${id}}`;
  const rows = [
    ["not JSON", null, -32700, /not JSON/],
    [new Uint8Array([34, 0xff, 34]), null, -32700, /UTF-8/],
    [call('{"a": tru}', 101), 101, -32700, /not JSON/],
    ['{"id": "x", "method": "ping"}', "x", -32600, /"jsonrpc"/],
    ['{"jsonrpc": "2.0", "id": 102, "method": "ping", "params": 1}', 102, -32600, /params/],
    ["[]", null, -32600, /one object/],
    [call(`{"a":${"[".repeat(1e6)}${"]".repeat(1e6)}}`, 103), 103, -32600, /levels deep/],
    [call(`{"a":[${"0,".repeat(6e6)}0]}`, 104), 104, -32600, /values/],
    [call(`{"id":7,"a":"${"x".repeat(70e6)}"}`, 105), 105, -32600, /bytes long/],
  ];
  for (const [line, id, code, message] of rows) {
    const response = kiln.client.response(id);
    await kiln.client.write(line);
    await kiln.client.write("\r\n\n");
    const { error } = await response;
    assert.equal(error.code, code);
    assert.match(error.message, message);
    assert.deepEqual(await kiln.result("echo", { a: 1 }), { a: 1 });
  }
});

Deno.test("the largest source and arguments fit, and larger ones are told the limit", async () => {
  using space = scratch();
  await using kiln = await connect(space);
  const size = tool("size", "return args.text.length;");
  const padded = (bytes) => `${size.source}//${'"'.repeat(bytes)}`;
  await kiln.add({ ...size, source: padded(9_999_000) });
  assert.match(await kiln.error("add_tool", { ...size, name: "b", source: padded(1e7) }), /10/);
  assert.partialDeepStrictEqual(await kiln.reply("view_source", { name: "size" }), {
    revision: 1,
    truncated: true,
  });
  assert.equal(await kiln.result("size", { text: "x".repeat(8_388_000) }), 8_388_000);
  assert.match(await kiln.error("size", { text: "x".repeat(8_389_000) }), /8 MiB/);
});

Deno.test("requests piped in are answered, the last without its line end", async () => {
  using space = scratch();
  const clientInfo = { name: "pipe", version: "1" };
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
  const stdin = [{ id: 1, method: "initialize", params }, { id: 2, method: "tools/list" }]
    .map((message) => JSON.stringify({ jsonrpc: "2.0", ...message })).join("\n");
  const { code, stdout, stderr } = await run(space, [], { stdin });
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  const [hello, list] = stdout.trimEnd().split("\n").map((line) => JSON.parse(line).result);
  assert.equal(hello.capabilities.tools.listChanged, true);
  assert.ok(list.tools.some(({ name }) => name === "add_tool"));
});

/** Starts a busy loop as request "busy", and gives the processes that the server then has. */
async function spinning({ client, pid }) {
  const params = { name: "spin", _meta: { progressToken: 1 } };
  await client.send({ id: "busy", method: "tools/call", params });
  await until(() => client.messages.some(({ method }) => method === "notifications/progress"));
  return until(() => descendants(pid).length && descendants(pid));
}

Deno.test("cancelling ends a busy tool, and a call beside it is served", { ignore }, async () => {
  using space = scratch(catalogOf([ECHO, SPIN]));
  await using kiln = await connect(space, { flags });
  const busy = await spinning(kiln);
  assert.deepEqual(await kiln.result("echo"), {});
  await kiln.client.send({ method: "notifications/cancelled", params: { requestId: "busy" } });
  await until(() => busy.every((pid) => stateOf(pid) !== "R") && busy.some((pid) => !stateOf(pid)));
  assert.deepEqual(await kiln.result("echo"), {});
  assert.ok(!kiln.client.messages.some(({ id }) => id === "busy"));
});

for (const end of ["end of input", "SIGTERM", "SIGINT", "SIGKILL"]) {
  Deno.test(`${end} during a busy loop leaves no process`, { ignore }, async () => {
    using space = scratch(catalogOf([SPIN]));
    await using kiln = await connect(space, { flags });
    const busy = await spinning(kiln);
    if (end.startsWith("SIG")) kiln.client.child.kill(end);
    const { code } = await (end.startsWith("SIG") ? kiln.client.child.status : kiln.close());
    assert.equal(code, end === "SIGKILL" ? 137 : 0);
    await until(() => busy.every((pid) => !stateOf(pid)));
  });
}
