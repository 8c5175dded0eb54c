import assert from "node:assert/strict";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { reader, user } from "./tools.ts";

const caller = (name, tools, fields = {}) =>
  tool(name, "return await context.call(args.name, args.args);", {
    permissions: { tools },
    ...fields,
  });

Deno.test("a tool calls those it declares, each under its own permissions", {
  ignore: lacksLanguage("python"),
}, async () => {
  using space = scratch({ "data/a.txt": "A" });
  await using kiln = open(space);
  await kiln.add(reader("read", { read: ["data"] }), YES);
  await kiln.add(tool("other", "return 1;"));
  const yes = user("approved");
  await kiln.add({
    name: "outer",
    description: "Calls across languages",
    source: `from toolkiln import call
def main(name: str):
    return open("data/a.txt").read() if name == "self" else call(name, {"path": "data/a.txt"})`,
    permissions: { tools: ["read"] },
  }, yes);
  assert.match(yes.said(), /read "data" in the project, through the tool "read"/);
  assert.equal(await kiln.result("outer", { name: "read" }), "A");
  await assert.rejects(kiln.result("outer", { name: "self" }), /no "read" permission/);
  await assert.rejects(kiln.result("outer", { name: "other" }), /"tools":\["read","other"\]/);
  await kiln.edit({ name: "read", permissions: { read: ["data"], write: ["out"] } }, YES);
  assert.equal(kiln.tool("outer").state, "pending");
});

Deno.test("cycles and depth get a clear error", async () => {
  using space = scratch();
  await using kiln = open(space);
  const names = Array.from({ length: 9 }, (_, index) => `t${index}`);
  const body = "return args.length ? 1 + await context.call(args.next[0], " +
    "{ next: args.next.slice(1), length: args.length - 1 }) : 1;";
  for (const name of names) await kiln.add(tool(name, body, { permissions: { tools: names } }));
  const chain = (next) => kiln.result("t0", { next, length: next.length });
  assert.equal(await chain(names.slice(1, 8)), 8);
  await assert.rejects(chain(names.slice(1)), /only 8 deep/);
  await assert.rejects(chain(["t1", "t0"]), /cycle: t0 → t1 → t0/);
});

Deno.test("the caller's time limit and cancellation end the tool that it called", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add(tool("spin", "context.progress(1); for (;;);"));
  await kiln.add(caller("outer", ["spin"], { timeout_ms: 3000 }));
  const ended = () => kiln.log().filter(({ event, tool }) => event === "called" && tool === "spin");
  assert.equal((await kiln.call("outer", { name: "spin" })).fault.type, "Timeout");
  await until(() => ended().length === 1);
  const cancel = new AbortController();
  const context = { signal: cancel.signal, onProgress: () => cancel.abort() };
  assert.equal((await kiln.call("outer", { name: "spin" }, context)).fault.type, "Cancelled");
  await until(() => ended().length === 2);
});

Deno.test("a full server does not deadlock, and refuses what cannot wait", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add(tool("inner", "return args.n * 2;", { keep_alive: true }));
  await kiln.add(caller("outer", ["inner"], { keep_alive: true }));
  const calls = Array.from(
    { length: 1040 },
    (_, n) => kiln.result("outer", { name: "inner", args: { n } }),
  );
  const answers = await Promise.allSettled(calls);
  const refused = answers.filter(({ reason }) => /server is busy/.test(reason?.message));
  assert.equal(refused.length, 8);
  assert.equal(answers.filter(({ value }, n) => value === n * 2).length, 1032);
});
