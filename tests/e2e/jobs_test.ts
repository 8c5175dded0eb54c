import assert from "node:assert/strict";
import { catalogOf, ECHO, READER, tool } from "../support/entries.ts";
import { scratch } from "../support/scratch.ts";
import { connect, lineClient, listen, NO, YES } from "../support/server.ts";
import { until } from "../support/until.ts";

const flags = ["--trust-catalog", "--allow-read=."];
/** It ends at once, or else when the file that `args.gate` names appears. */
const BODY = `globalThis.calls = (globalThis.calls ?? 0) + 1;
  console.log("started"); context.progress(1, 2, "waiting");
  while (args.gate && !await Deno.stat(args.gate).catch(() => false)) {
    await new Promise((go) => setTimeout(go, 20));
  }
  return globalThis.calls;`;
const gated = (fields) =>
  tool("gated", BODY, { permissions: { read: ["gates"] }, timeout_ms: 86_400_000, ...fields });
const projectWith = (...tools) => scratch({ ...catalogOf(tools), "gates/keep": "" });
const openGate = (space) => Deno.writeTextFileSync(`${space.project}/gates/go`, "");
const WAITS = { name: "gated", arguments: { gate: "gates/go" } };
const start = async (kiln, call = WAITS) =>
  (await kiln.reply("call_tool", { ...call, background: true })).job;

Deno.test("a job holds up neither its kept-alive tool nor an edit, and its result lasts", async () => {
  using space = projectWith(gated({ keep_alive: true }));
  await using kiln = await connect(space, { flags });
  assert.equal(await kiln.result("gated"), 1);
  const id = await start(kiln);
  assert.equal(await kiln.result("gated"), 2);
  await kiln.reply("edit_tool", { name: "gated", source: "export const main = () => 'new';" });
  assert.equal(await kiln.result("gated"), "new");
  const waiting = kiln.reply("get_result", { id });
  openGate(space);
  assert.deepEqual(await waiting, { result: 1, logs: "started\n" });
  assert.equal((await kiln.reply("stop_job", { id })).state, "finished");
  assert.equal(await kiln.result("get_result", { id }), 1);
});

Deno.test("a read-only server starts, stops and refuses jobs", async () => {
  const strict = { ...ECHO, input_schema: { type: "object", required: ["a"] } };
  using space = projectWith(gated(), strict, { ...gated({ timeout_ms: 100 }), name: "brief" });
  await using kiln = await connect(space, { flags: [...flags, "--read-only"] });
  const id = await start(kiln);
  assert.equal((await kiln.reply("stop_job", { id })).state, "stopped");
  assert.match(await kiln.error("get_result", { id }), /^Cancelled/);
  const late = await start(kiln, { ...WAITS, name: "brief" });
  assert.match(await kiln.error("get_result", { id: late }), /timed out after 100 ms/);
  const wrong = { name: "echo", background: true };
  assert.match(await kiln.error("call_tool", wrong), /Invalid arguments/);
  for (const id of ["job-0123456789abcdef", "../ledger.json"]) {
    assert.match(await kiln.error("get_result", { id }), /^No job/);
    assert.match(await kiln.error("stop_job", { id }), /^No job/);
  }
});

Deno.test("a pending tool is put to the user before its job starts", async () => {
  for (const answer of [NO, YES]) {
    using space = scratch({ ...catalogOf([READER]), "data/note.txt": "hello" });
    await using kiln = await connect(space, { answer, client: answer === YES ? "2.x" : "raw" });
    const call = { name: "reader", background: true };
    if (answer === NO) assert.match(await kiln.error("call_tool", call), /declined/);
    else assert.equal(await kiln.result("get_result", { id: await start(kiln, call) }), "hello");
    assert.equal(kiln.prompts.length, 1);
  }
});

Deno.test("another server says what became of a job", async () => {
  using space = projectWith(gated(), ECHO);
  await using other = await connect(space, { flags });
  for (const end of ["closed", "killed"]) {
    await using kiln = await connect(space, { flags });
    const [id, done] = [await start(kiln), await start(kiln, { name: "echo" })];
    await kiln.reply("get_result", { id: done });
    assert.match(await other.error("get_result", { id }), /another toolkiln server/);
    if (end === "killed") kiln.client.child.kill("SIGKILL");
    await kiln.close();
    assert.match(await other.error("get_result", { id }), /ended with the server/);
    assert.match(await other.error("get_result", { id: done }), /finished, but its result is gone/);
  }
});

Deno.test("a client that declares tasks gets one for a long call, and no other does", async () => {
  using space = projectWith(gated({ output_schema: { type: "integer" } }), ECHO);
  await using client = lineClient(space, { flags });
  const ask = (method, params, extensions = { "io.modelcontextprotocol/tasks": {} }) =>
    client.result(method, {
      ...params,
      _meta: {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
        "io.modelcontextprotocol/clientCapabilities": { extensions },
      },
    });
  const { capabilities } = await ask("server/discover");
  assert.ok(capabilities.extensions["io.modelcontextprotocol/tasks"]);
  assert.equal((await ask("tools/call", { name: "echo" })).resultType, "complete");
  assert.equal((await ask("tools/call", { name: "gated" }, {})).resultType, "complete");

  const [first, second] = [await ask("tools/call", WAITS), await ask("tools/call", WAITS)];
  assert.deepEqual([first.resultType, first.status], ["task", "working"]);
  const get = ({ taskId }) => ask("tasks/get", { taskId });
  await until(async () => (await get(first)).statusMessage === "1/2 waiting");
  await ask("tasks/cancel", { taskId: second.taskId });
  assert.equal((await get(second)).status, "cancelled");
  openGate(space);
  await until(async () => (await get(first)).status === "completed");
  assert.equal((await get(first)).result.structuredContent.result, 1);
  await assert.rejects(get({ taskId: "none" }), { code: -32602 });
});

Deno.test("over HTTP, the SDK's client approves a run and follows it as a task", async () => {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { TasksClientExtension } = await import("@modelcontextprotocol/client/ext/tasks");
  using space = scratch({ "data/note.txt": "hello" });
  await using server = await listen(space);
  const tasks = new TasksClientExtension();
  const client = new Client({ name: "test", version: "1" }, {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: { pin: "2026-07-28" } },
    extensions: [tasks],
  });
  client.setRequestHandler("elicitation/create", () => YES);
  const requestInit = { headers: { authorization: `Bearer ${server.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
  await using _ = { [Symbol.asyncDispose]: () => client.close() };

  const { language, source, permissions } = READER;
  const fields = { language, source, permissions, timeout_ms: 60_000 };
  const { task } = await tasks.callTool({ name: "run_code", arguments: fields });
  const { result } = await tasks.waitFor(task.taskId, { pollIntervalMs: 20 });
  assert.equal(result.structuredContent.result, "hello");
});

Deno.test("what a job changed comes with its result or its stop, and can be undone", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  using space = scratch({ "out/keep": "" });
  await using kiln = await connect(space, { flags: ["--allow-write=out"] });
  const source = `export async function main({ name, waits, size = 0 }) {
    await Deno.writeTextFile("out/" + name, "x");
    while (waits) await new Promise((go) => setTimeout(go, 1000));
    return "x".repeat(size);
  }`;
  const fields = { language: "javascript", source, permissions: { write: ["out"] } };
  const startRun = async (args) =>
    (await kiln.reply("run_code", { ...fields, arguments: args, background: true })).job;
  const stopped = await startRun({ name: "a", waits: true });
  await until(() => [...Deno.readDirSync(`${space.project}/out`)].length === 2);
  for (const [name, size] of [["b", 0], ["c", 100_000]]) {
    const { changes } = await kiln.reply("get_result", { id: await startRun({ name, size }) });
    assert.deepEqual(changes.created, [`out/${name}`]);
  }
  const { changes } = await kiln.reply("stop_job", { id: stopped });
  assert.deepEqual(changes.created, ["out/a"]);
  await kiln.reply("undo_changes", { id: changes.id });
  const left = [...Deno.readDirSync(`${space.project}/out`)].map(({ name }) => name);
  assert.deepEqual(left.sort(), ["b", "c", "keep"]);
});
