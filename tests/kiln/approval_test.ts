import assert from "node:assert/strict";
import { join } from "node:path";
import { withRemedies } from "../../lib/mcp/remedies.ts";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { reader, user } from "./tools.ts";

const FILES = { "data/a.txt": "A", "private/b.txt": "B" };
const A = { path: "data/a.txt" };

Deno.test("declaring is not approving", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const no = user("unanswered");
  const added = await kiln.add(reader("read", { read: ["data"], write: ["out/"] }), no);
  assert.equal(added.state, "pending");
  assert.match(no.said(), /read, change and delete "out" in the project\n- read "data"/);
  assert.match(
    withRemedies("", added.remedies),
    /approve read --project-dir[^]*--allow-read=data --allow-write=out/,
  );
  await assert.rejects(kiln.call("read", A, no), /is pending/);
  assert.equal(no.requests.length, 2);
  assert.throws(() => Deno.statSync(join(space.project, "out")));
  assert.equal(await kiln.result("read", A, YES), "A");
});

Deno.test("standing flags cover a tool, which still gets only what it declares", async () => {
  using space = scratch(FILES);
  await using kiln = open(space, { standing: { read: ["."] } });
  assert.equal((await kiln.add(reader("read", { read: ["data"] }))).state, "ready");
  assert.equal(await kiln.result("read", A), "A");
  await assert.rejects(
    kiln.result("read", { path: "private/b.txt" }),
    /edit_tool with {"name":"read","permissions":{"read":\["data","private\/b.txt"\]}}/,
  );
  assert.equal((await kiln.add(reader("wider", { read: [space.home] }))).state, "pending");
  await using unflagged = open(space);
  assert.equal(unflagged.tool("read").state, "pending");
});

Deno.test("an approval survives edits that widen nothing, and ends with removal", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const stateAfter = async (change) => (await kiln.edit({ name: "read", ...change })).state;
  await kiln.add(reader("read", { read: ["data"] }), YES);
  assert.equal(await stateAfter({ edits: [{ old: "return", new: "return ''+" }] }), "ready");
  assert.equal(await stateAfter({ permissions: { read: ["data/a.txt"] } }), "ready");
  for (const permissions of [{ read: ["private"] }, { write: ["data"] }, { net: ["localhost"] }]) {
    assert.equal(await stateAfter({ permissions }), "pending");
  }
  assert.equal((await kiln.restore("read", 1)).state, "ready");
  await kiln.remove("read");
  assert.equal((await kiln.restore("read")).state, "pending");
  await kiln.result("read", A, YES);
  await kiln.remove("read");
  assert.equal((await kiln.add(reader("read", { read: ["data"] }))).state, "pending");
});

Deno.test("an approval with env holds for one code, and the value is masked", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.secrets.set("API_KEY", "s3cret/value");
  const body = `const key = Deno.env.get("API_KEY");
    console.log(key);
    if (args.fail) throw new Error(encodeURIComponent(key));
    return { [key]: key.length };`;
  const yes = user("approved");
  await kiln.add(tool("key", body, { permissions: { env: ["API_KEY"] } }), yes);
  assert.ok(yes.requests[0].showCode);
  assert.match(yes.said(), /only for this code/);
  assert.deepEqual(await kiln.call("key", {}), {
    json: '{"[masked API_KEY]":12}',
    logs: "[masked API_KEY]\n",
    masked: ["API_KEY"],
  });
  assert.doesNotMatch(JSON.stringify(await kiln.call("key", { fail: true })), /s3cret/);
  await kiln.secrets.set("API_KEY", "rotated");
  assert.deepEqual(await kiln.result("key"), { "[masked API_KEY]": 7 });
  assert.equal((await kiln.edit({ name: "key", description: "Reworded" })).state, "ready");
  const edits = [{ old: "key.length", new: "[...key]" }];
  assert.equal((await kiln.edit({ name: "key", edits })).state, "pending");
  assert.doesNotMatch(JSON.stringify(kiln.log()), /s3cret|rotated/);
});

Deno.test("a revocation ends a running call elsewhere, and no restore revives it", async () => {
  using space = scratch(FILES);
  await using server = open(space);
  await using terminal = open(space, { actor: "user" });
  server.onChange(() => {});
  const body = "context.progress(1); for (;;);";
  await server.add(tool("spin", body, { permissions: { read: ["data"] } }));
  await terminal.approve(await terminal.request("spin"));
  await server.edit({ name: "spin", description: "Second" });
  let began = false;
  const call = server.call("spin", {}, { onProgress: () => began = true });
  await until(() => began);
  assert.equal(await terminal.revoke("spin"), true);
  assert.equal((await call).fault.type, "Revoked");
  assert.equal((await server.restore("spin")).state, "pending");
  assert.equal(await terminal.revoke("spin"), false);
  await until(() => terminal.log().some(({ event }) => event === "called"));
  const events = terminal.log().map(({ event }) => event).filter((event) => event !== "called");
  assert.deepEqual(events, ["added", "approved", "edited", "revoked", "restored"]);
});

Deno.test("a yes is for the entry that was shown, and is used once", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  await kiln.add(reader("read", { read: ["data"] }));
  const stale = await kiln.request("read");
  await kiln.edit({ name: "read", permissions: { read: ["private"] } });
  await assert.rejects(kiln.approve(stale), /changed after/);
  const request = await kiln.request("read");
  await assert.rejects(kiln.approve({ ...request }), /not approved/);
  await kiln.approve(request);
  await kiln.revoke("read");
  await assert.rejects(kiln.approve(request), /not approved/);
  assert.equal(kiln.tool("read").state, "pending");
});

Deno.test("examples wait for approval, and a failure then undoes the change", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const wrong = [{ arguments: A, result: "Z" }];
  await assert.rejects(
    kiln.add(reader("read", { read: ["data"] }, { examples: wrong }), YES),
    /expected: +"Z"/,
  );
  assert.deepEqual(kiln.tools(), []);
  const examples = [{ arguments: A, result: "A" }];
  const added = await kiln.add(reader("read", { read: ["data"] }, { examples }));
  assert.match(added.approval, /examples run once it is approved/);
  assert.equal((await kiln.approve(await kiln.request("read")))[0].result, "A");
  await assert.rejects(
    kiln.edit({ name: "read", permissions: { read: ["private"] } }, YES),
    /Example 1 failed[^]*back as it was/,
  );
  assert.equal(await kiln.result("read", A), "A");
});

Deno.test("a scope follows a replaced file, but not a link to elsewhere", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const at = (path) => join(space.project, path);
  await kiln.add(reader("file", { read: ["data/a.txt", "later"] }), YES);
  assert.equal(await kiln.result("file", A), "A");
  Deno.renameSync(space.write("data/new.txt", "saved"), at("data/a.txt"));
  assert.equal(await kiln.result("file", A), "saved");
  space.write("later/c.txt", "C");
  assert.equal(await kiln.result("file", { path: "later/c.txt" }), "C");

  Deno.renameSync(at("later"), at("moved"));
  Deno.symlinkSync(at("private"), at("later"));
  await assert.rejects(kiln.call("file", { path: "later/b.txt" }), /pending[^]*read "private"/);
  Deno.removeSync(at("later"));
  Deno.renameSync(at("moved"), at("later"));
  assert.equal(await kiln.result("file", { path: "later/c.txt" }), "C");
});
