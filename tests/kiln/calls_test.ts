import assert from "node:assert/strict";
import { join } from "node:path";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";

Deno.test("invalid arguments name every problem and run no code", async () => {
  using space = scratch();
  await using kiln = open(space);
  const input_schema = {
    type: "object",
    properties: { n: { type: "integer" }, tags: { type: "array" } },
    required: ["n", "tags"],
  };
  const source = `Deno.writeTextFileSync("out/ran", ""); export const main = (args) => args;`;
  await kiln.add(tool("typed", "", { source, input_schema, permissions: { write: ["out"] } }), YES);
  await assert.rejects(kiln.call("typed", { n: "x" }), (error) => {
    assert.equal(error.message.match(/^- /gm).length, 2);
    return error.message.includes(JSON.stringify(input_schema));
  });
  await assert.rejects(kiln.call("typed", { n: 1, tags: ["\ud800"] }), /arguments\["tags"\]\[0\]/);
  await assert.rejects(kiln.call("typed", [1]), /must be a JSON object/);
  assert.throws(() => Deno.statSync(join(space.project, "out/ran")));
  assert.deepEqual(await kiln.result("typed", '{"n": "7", "tags": "[1]"}'), { n: 7, tags: [1] });
  assert.ok(Deno.statSync(join(space.project, "out/ran")).isFile);
});

Deno.test("a pattern that backtracks counts against the call's time, and holds up no other", async () => {
  using space = scratch();
  await using kiln = open(space);
  const input_schema = {
    type: "object",
    properties: { s: { type: "string", pattern: "^(a+)+$" } },
  };
  await kiln.add(tool("match", "return 1;", { input_schema, timeout_ms: 3000 }));
  await kiln.add(tool("quick", "return 2;"));
  assert.equal(await kiln.result("quick"), 2);
  assert.equal(await kiln.result("match", { s: "aaa" }), 1);
  const slow = kiln.call("match", { s: "a".repeat(60) + "!" });
  assert.equal(await Promise.race([slow, kiln.result("quick")]), 2);
  await assert.rejects(slow, /timed out after 3000 ms[^]*backtracks/);
});

Deno.test("output_schema is enforced", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add(tool("echo", "return args.v;", { output_schema: { type: "integer" } }));
  assert.equal(await kiln.result("echo", { v: 1 }), 1);
  await assert.rejects(kiln.result("echo", { v: "1" }), /does not match the tool's output_schema/);
});

Deno.test("keep_alive holds state until its code changes, a crash or a revocation", async () => {
  using space = scratch({ "data/a": "" });
  await using kiln = open(space);
  const source = "let n = 0; export const main = (args) => args.crash ? Deno.exit(1) : ++n;";
  const fields = { source, keep_alive: true, examples: [{ arguments: {}, result: 1 }] };
  await kiln.add(tool("count", "", { ...fields, permissions: { read: ["data"] } }), YES);
  const twice = () => Promise.all([kiln.result("count"), kiln.result("count")]);
  assert.deepEqual(await twice(), [1, 2]);
  await kiln.add(tool("unrelated", ""));
  assert.deepEqual(await twice(), [3, 4]);
  await kiln.edit({ name: "count", description: "Counts" });
  await kiln.edit({ name: "count", timeout_ms: 20_000, examples: [{ arguments: {}, result: 1 }] });
  assert.deepEqual(await twice(), [5, 6]);
  await kiln.edit({ name: "count", edits: [{ old: "++n", new: "n += 1" }] });
  assert.deepEqual(await twice(), [1, 2]);
  assert.ok((await kiln.call("count", { crash: true })).fault);
  assert.deepEqual(await twice(), [1, 2]);
  await kiln.revoke("count");
  await kiln.approve(await kiln.request("count"));
  assert.deepEqual(await twice(), [1, 2]);
});

Deno.test("slow calls of one tool run side by side", async () => {
  using space = scratch();
  await using kiln = open(space);
  const meet = `Deno.writeTextFileSync("room/" + args.n, "");
    while ([...Deno.readDirSync("room")].length < 6) await new Promise((r) => setTimeout(r, 20));
    return args.n;`;
  await kiln.add(tool("meet", meet, { permissions: { write: ["room"] } }), YES);
  const all = [0, 1, 2, 3, 4, 5];
  assert.deepEqual(await Promise.all(all.map((n) => kiln.result("meet", { n }))), all);
});
