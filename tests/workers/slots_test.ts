import assert from "node:assert/strict";
import { LIMITS } from "../../lib/product/limits.ts";
import { checkArguments } from "../../lib/workers/arguments.ts";
import { Pools } from "../../lib/workers/pools.ts";
import { runnerFor } from "../../runners/mod.ts";

const runner = await runnerFor("bash");
const interpreter = await runner.locate({});
const DONE = { json: "1" };

/** The tool calls another, so the test decides how long it runs. */
function tool({ keepAlive = false, ready } = {}) {
  const source = "call other";
  const program = { source, files: {}, entryPoint: "main", dependencies: [], keepAlive };
  const access = { read: [], write: [], net: [], run: [], env: {}, unsandboxed: false };
  async function spec() {
    await ready;
    const { callStyle } = await runner.inspect(program, { interpreter, schema: {} });
    return { runner, program: { ...program, callStyle }, interpreter, access, memoryMb: 512 };
  }
  return { keepAlive, spec };
}

function server() {
  const pools = new Pools();
  const run = (config, callTool = () => Promise.resolve(DONE), options = {}) =>
    pools.run(config, checkArguments({}), { timeoutMs: 60_000, callTool, ...options });
  return { run, [Symbol.asyncDispose]: () => pools.close() };
}

const results = async (calls) => (await Promise.all(calls)).map(({ json }) => json);

for (const reason of ["is kept alive and busy", "is still starting"]) {
  Deno.test(`calls that wait for a tool that ${reason} hold up no other tool`, async () => {
    await using pools = server();
    const { promise, resolve } = Promise.withResolvers();
    const slow = tool(reason.includes("busy") ? { keepAlive: true } : { ready: promise });
    const waiting = Array.from({ length: 64 }, () => pools.run(slow, () => promise));
    assert.equal((await pools.run(tool())).json, "1");
    resolve(DONE);
    assert.deepEqual(await results(waiting), Array(64).fill("1"));
  });
}

Deno.test("callers that fill every slot still reach a kept-alive tool that others wait for", async () => {
  await using pools = server();
  const [caller, kept] = [tool(), tool({ keepAlive: true })];
  const [full, go] = [Promise.withResolvers(), Promise.withResolvers()];
  let [running, most] = [0, 0];
  async function callKept() {
    most = Math.max(most, ++running);
    if (running === LIMITS.runningCalls) full.resolve();
    await go.promise;
    const outcome = await pools.run(kept, undefined, { needsNoSlot: true });
    running--;
    return outcome;
  }
  await pools.run(kept);
  const callers = Array.from({ length: 40 }, () => pools.run(caller, callKept));
  await full.promise;
  const direct = pools.run(kept);
  go.resolve();
  assert.deepEqual(await results([...callers, direct]), Array(41).fill("1"));
  assert.equal(most, LIMITS.runningCalls);
});

Deno.test("a call past the limit is refused, and cancelled calls free their places", async () => {
  await using pools = server();
  const kept = tool({ keepAlive: true });
  const stop = new AbortController();
  const admitted = Promise.allSettled(Array.from(
    { length: LIMITS.runningCalls + LIMITS.waitingCalls },
    () => pools.run(kept, () => new Promise(() => {}), { signal: stop.signal }),
  ));
  await assert.rejects(pools.run(kept), { code: "over_limit" });
  stop.abort();
  await admitted;
  assert.equal((await pools.run(kept)).json, "1");
});
