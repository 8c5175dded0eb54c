import assert from "node:assert/strict";
import { registryOf } from "../../lib/upstreams/registry/registry.ts";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { addServer, openWithRelay, projectOf, RELAY, SHOP } from "./setup.ts";

const relay = (tools, fields) => ({
  ...RELAY,
  description: "Relays calls.",
  ...fields,
  permissions: { tools, ...fields?.permissions },
});

Deno.test("the prompt names each tool, and an approval covers only those", async () => {
  using space = scratch();
  for (const name of ["shop", "bank"]) await addServer(space, name);
  await using kiln = open(space);
  const scopes = ["shop/get_order", "shop/status", "bank/*"];
  assert.equal((await kiln.add(relay(scopes))).state, "pending");
  const request = await kiln.request("relay");
  assert.deepEqual(request.access, [{ kind: "tools", verb: "call", scopes }]);
  assert.match(request.summary.join("\n"), /"get_order" of your server "shop".*every tool/s);
  await kiln.approve(request);
  const [order, refused] = await kiln.result("relay", {
    calls: [["shop/get_order", { id: 1 }], ["shop/whoami"]],
  });
  assert.equal(order.id, 1);
  assert.match(refused.error, /may not call "shop\/whoami"/);
  const stateWith = async (tools) =>
    (await kiln.edit({ name: "relay", permissions: { tools } })).state;
  assert.equal(await stateWith(["bank/status", "a_catalog_tool"]), "ready");
  assert.equal(await stateWith(["shop/*"]), "pending");
  await assert.rejects(stateWith(["shop/get_*"]), /names no tool/);
  await assert.rejects(stateWith(["*/*"]), /not a server's name/);
  await assert.rejects(stateWith(["mall/x"]), /No server is named "mall"/);
});

Deno.test("a server with an old one's name inherits no approval", async () => {
  using space = scratch();
  await addServer(space, "shop");
  await using kiln = open(space);
  await kiln.grant(relay(["shop/status"], { permissions: { env: ["KEY"] } }));
  await kiln.grant(relay(["relay"], { name: "outer" }));
  await kiln.allow({ tools: ["shop/get_order"] });
  await kiln.add(relay(["shop/get_order"], { name: "allowed" }));
  const states = () => [...new Set(kiln.tools().map(({ state }) => state))];
  assert.deepEqual(states(), ["ready"]);
  await addServer(space, "shop");
  assert.deepEqual(states(), ["pending"]);
  assert.equal((await kiln.result("relay", { calls: [["shop/status"]] }, YES))[0].calls, 1);
  await registryOf(projectOf(space)).remove("shop");
  assert.match(kiln.tool("relay").problem, /No server is named "shop"/);
  await assert.rejects(kiln.allow({ tools: ["shop/*"] }), /No server is named "shop"/);
  await addServer(space, "shop");
  assert.deepEqual(states(), ["pending"]);
});

Deno.test("a running tool cannot reach the server that replaces its own", async () => {
  using space = scratch();
  await addServer(space, "shop");
  const source = `export async function main(_, { call, progress }) {
    for (let failed = false; !failed;) {
      progress(1);
      failed = await call("shop/status").then(() => false, () => true);
    }
    return await call("shop/status").catch((error) => error.message);
  }`;
  await using kiln = await openWithRelay(space, ["shop/*"], { source });
  let rounds = 0;
  const running = kiln.result("relay", {}, { onProgress: () => rounds++ });
  await until(() => rounds > 1);
  await addServer(space, "shop");
  assert.match(await running, /was replaced while "relay" was running/);
});

Deno.test("a flag covers the server that it names, even one added later", async () => {
  using space = scratch();
  await using kiln = open(space, { standing: { tools: ["shop/*"] } });
  for (const name of ["shop", "bank"]) await addServer(space, name);
  assert.equal((await kiln.add(relay(["shop/status"]))).state, "ready");
  const { state, remedies } = await kiln.add(relay(["bank/status"], { name: "other" }));
  assert.deepEqual([state, remedies[0].flags], ["pending", "--allow-tools=bank/status"]);
});

Deno.test("under a flag for every server, a tool goes on after its server is replaced", async () => {
  using space = scratch();
  await addServer(space, "shop");
  await using kiln = open(space, { standing: { tools: true } });
  await kiln.add(relay(["shop/*"]));
  await kiln.result("relay", { calls: [["shop/status"]] });
  await addServer(space, "shop");
  // Calls that overlap need new workers.
  const meet = () => kiln.result("relay", { calls: [["shop/meet", { count: 3 }]] });
  assert.deepEqual(await Promise.all([meet(), meet(), meet()]), Array(3).fill(["met"]));
});

Deno.test("no write scope reaches the program of a server", async () => {
  using space = scratch({ "shop/main.js": "", "shop/lib.js": "", "top.py": "", "out/a": "" });
  await using kiln = open(space);
  const source = `export const main = ({ path }) => Deno.writeTextFileSync(path, "changed");`;
  const writer = (name, scope) =>
    kiln.grant({ name, language: "javascript", source, permissions: { write: [scope] } });
  await writer("early", "shop");
  await kiln.result("early", { path: "shop/lib.js" });
  await addServer(space, "shop", { command: [SHOP[0], `${space.project}/shop/main.js`] });
  await addServer(space, "top", { command: [SHOP[0], `${space.project}/top.py`] });
  await assert.rejects(kiln.result("early", { path: "shop/main.js" }), /program of a server/);
  for (const scope of ["shop/lib.js", "top.py", "node_modules/x"]) {
    await assert.rejects(writer("late", scope), /protected/);
  }
  await writer("late", ".");
  await kiln.result("late", { path: "out/a" });
  for (const path of ["shop/main.js", "shop/new.js", "top.py"]) {
    await assert.rejects(kiln.result("late", { path }), /denied|protected/i);
  }
  assert.equal(Deno.readTextFileSync(`${space.project}/shop/main.js`), "");
});
