import assert from "node:assert/strict";
import { registryOf } from "../../lib/upstreams/registry/registry.ts";
import { isRunning } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";
import { connect } from "../support/server.ts";
import { until } from "../support/until.ts";
import { addServer, openWithRelay, projectOf, RELAY } from "./setup.ts";

const shell = (script) => ({ command: ["sh", "-c", script] });

Deno.test("a server that dies or cannot start fails its own calls, and starts again", async () => {
  using space = scratch();
  await addServer(space, "shop");
  await addServer(space, "bank");
  await addServer(space, "broken", shell("echo No licence. >&2; exit 2"));
  await addServer(space, "gone", { command: ["/no/such/program"] });
  await using kiln = await openWithRelay(space, ["shop/*", "bank/*", "broken/*", "gone/*"]);
  const [shop, bank] = await kiln.all([["shop/status"], ["bank/status"]]);
  assert.deepEqual([...Deno.readDirSync(shop.cwd)], []);
  const [hung, died, broken, gone, other] = await kiln.all(
    ["shop/hang", "shop/die", "broken/x", "gone/x", "bank/status"].map((name) => [name]),
  );
  assert.match(hung.error, /exited with status 3/);
  assert.match(died.error, /exited with status 3.*Fatal/s);
  assert.match(broken.error, /status 2.*No licence.*--cwd/s);
  assert.match(gone.error, /no\/such\/program/);
  assert.equal(other.pid, bank.pid);
  assert.notEqual((await kiln.one("shop/status")).pid ?? shop.pid, shop.pid);
});

Deno.test("a hung call is an error that code can catch, and only a frozen server is ended", async () => {
  using space = scratch();
  for (const name of ["shop", "frozen"]) await addServer(space, name);
  await addServer(space, "silent", shell("sleep 60"));
  const permissions = { tools: ["shop/*", "frozen/*", "silent/*"] };
  await using kiln = await openWithRelay(space, permissions.tools);
  await kiln.grant({ ...RELAY, name: "hasty", timeout_ms: 5_000, permissions });
  const statuses = () => kiln.all([["shop/status"], ["frozen/status"]]);
  const before = await statuses();
  const calls = [...Array(100).fill(["frozen/freeze"]), ["silent/x"], ["shop/hang"], [
    "shop/status",
  ]];
  const results = await kiln.result("hasty", { calls });
  assert.equal(results.pop().pid, before[0].pid);
  for (const { error } of results) assert.match(error, /had not answered/);
  const [shop, frozen] = await statuses();
  assert.deepEqual([shop.pid, shop.calls], [before[0].pid, 3]);
  assert.equal(frozen.calls, 1);
  assert.ok(!isRunning(before[1].pid));
});

Deno.test("a server that is removed is ended, with all that it started", async () => {
  using space = scratch();
  await addServer(space, "shop");
  await using kiln = await openWithRelay(space, ["shop/*"]);
  kiln.onChange(() => {});
  const pids = await kiln.one("shop/spawn");
  assert.ok(pids.every(isRunning));
  await registryOf(projectOf(space)).remove("shop");
  await until(() => !pids.some(isRunning));
});

for (const ending of ["closes", "is killed"]) {
  Deno.test(`a server starts on first use, and ends when toolkiln ${ending}`, async () => {
    using space = scratch();
    await addServer(space, "shop");
    await addServer(space, "unused", shell(`touch ${space.root}/started`));
    await using session = await connect(space, { flags: ["--allow-tools=shop/*"] });
    await session.add({ ...RELAY, permissions: { tools: ["shop/spawn"] } });
    const [pids] = await session.result("relay", { calls: [["shop/spawn"]] });
    assert.deepEqual((await session.reply("list_tools")).servers, ["shop", "unused"]);
    assert.ok(pids.every(isRunning));
    if (ending === "closes") await session.close();
    else Deno.kill(session.pid, "SIGKILL");
    await until(() => !pids.some(isRunning));
    assert.throws(() => Deno.statSync(`${space.root}/started`), Deno.errors.NotFound);
  });
}
