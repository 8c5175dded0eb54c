import assert from "node:assert/strict";
import { tryStat } from "../../../lib/files/stat.ts";
import { cliIn } from "../../cli/commands.ts";
import { descendants, isRunning } from "../../support/processes.ts";
import { lacks, skipsUnless } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { connect, YES } from "../../support/server.ts";
import { until } from "../../support/until.ts";
import { addServer, openWithRelay, TOKEN } from "../../upstreams/setup.ts";

/** .ci/install.sh puts the protocol's reference servers, from npm and PyPI, in this folder. */
const FOLDER = Deno.env.get("TOOLKILN_TEST_SERVERS");
const npm = (name) => `${FOLDER}/npm/node_modules/.bin/mcp-server-${name}`;
const TIME = `${FOLDER}/pypi/bin/mcp-server-time`;
const ignore = skipsUnless(tryStat(TIME), "the servers in TOOLKILN_TEST_SERVERS") || lacks("node");

/** A server of the official Python SDK, which speaks both protocol generations. */
const PYTHON = `import sys
from mcp.server.mcpserver import MCPServer
server = MCPServer("python")
@server.tool()
def double(n: int) -> dict[str, int]:
    return {"n": n * 2}
server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
`;

/** The reference server has no setting for its address, and would listen on every interface. */
const ON_LOOPBACK = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function (port, done) { return listen.call(this, port, "127.0.0.1", done); };`;

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

async function listening([command, ...args], port) {
  const NODE_OPTIONS = `--import=data:text/javascript;base64,${btoa(ON_LOOPBACK)}`;
  const options = {
    args,
    env: { PORT: String(port), NODE_OPTIONS },
    stdout: "null",
    stderr: "null",
  };
  const child = new Deno.Command(command, options).spawn();
  const stop = () => (child.kill("SIGKILL"), child.status);
  const isUp = () =>
    Deno.connect({ hostname: "127.0.0.1", port }).then((c) => !c.close(), () => false);
  await until(isUp, command, 60_000);
  return { [Symbol.asyncDispose]: stop };
}

Deno.test(
  "a run scripts the reference servers, and none outlives toolkiln",
  { ignore },
  async () => {
    using space = scratch({ "data/note.txt": "Kettles\n", "python/server.py": PYTHON });
    const add = (...words) => cliIn(space).ok(["server", "add", ...words]);
    await add("everything", "--env", `SHOP_TOKEN=${TOKEN}`, "--", npm("everything"));
    await add("files", "--", npm("filesystem"), "./data");
    await add("time", "--", TIME);
    await add("python", "--", "python3", "python/server.py");
    await using session = await connect(space, { client: "2.x", answer: YES });
    const source = `from concurrent.futures import ThreadPoolExecutor
from toolkiln import call, ToolError
def main():
    with ThreadPoolExecutor(16) as pool:
        echoes = list(pool.map(lambda n: call("everything/echo", {"message": str(n)}), range(1000)))
    try:
        call("time/get_current_time", {"timezone": "Nowhere"})
    except ToolError as error:
        refusal = str(error)
    tokyo = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    return {
        "echoes": echoes == [f"Echo: {n}" for n in range(1000)],
        "token": call("everything/get-env")["SHOP_TOKEN"],
        "note": call("files/read_text_file", {"path": "${space.project}/data/note.txt"}),
        "hours": call("time/convert_time", tokyo)["time_difference"],
        "refused": "Nowhere" in refusal,
        "double": call("python/double", {"n": 2**62 + 1}),
    }`;
    const tools = ["everything/*", "files/read_text_file", "time/*", "python/double"];
    const run = { language: "python", source, permissions: { tools }, timeout_ms: 120_000 };
    assert.deepEqual(await session.result("run_code", run, { timeout: 120_000 }), {
      echoes: true,
      token: "[masked SHOP_TOKEN]",
      note: { content: "Kettles\n" },
      hours: "+9.0h",
      refused: true,
      double: { n: 2n ** 63n + 2n },
    });
    const { tools: [found] } = await session.reply("list_tools", { query: "convert time" });
    assert.equal(found.name, "time/convert_time");
    assert.ok(found.input_schema.required.includes("target_timezone"));
    assert.match(found.result_shape, /time_difference: string/);
    const started = descendants(session.pid);
    await session.close();
    await until(() => !started.some(isRunning));
  },
);

for (const [transport, path] of [["streamableHttp", "mcp"], ["sse", "sse"]]) {
  Deno.test(`the reference server over ${transport} survives a restart`, { ignore }, async () => {
    using space = scratch();
    const port = freePort();
    await addServer(space, "everything", { url: `http://127.0.0.1:${port}/${path}` });
    await using kiln = await openWithRelay(space, ["everything/*"]);
    const echo = () => kiln.one("everything/echo", { message: "hi" });
    assert.match((await echo()).error, /refused/);
    let slow;
    for (let run = 0; run < 2; run++) {
      await using _server = await listening([npm("everything"), transport], port);
      assert.equal(await echo(), "Echo: hi");
      if (slow) assert.doesNotMatch((await slow).error, /had not answered/);
      slow ??= kiln.one("everything/trigger-long-running-operation", { duration: 100 });
      assert.equal(await echo(), "Echo: hi");
    }
  });
}

Deno.test("the Python SDK's server is called over HTTP", { ignore }, async () => {
  using space = scratch();
  const port = freePort();
  await using _server = await listening(["python3", space.write("s.py", PYTHON), `${port}`], port);
  await addServer(space, "python", { url: `http://127.0.0.1:${port}/mcp` });
  await using kiln = await openWithRelay(space, ["python/double"]);
  assert.deepEqual(await kiln.one("python/double", { n: 2n ** 62n + 1n }), { n: 2n ** 63n + 2n });
});
