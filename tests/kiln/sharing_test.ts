import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { reader, user, writeCatalog } from "./tools.ts";

const FILES = { "data/a.txt": "A", "private/b.txt": "B" };
const A = { path: "data/a.txt" };

/** The same home and state folder, with another project. */
function beside(space, name) {
  const project = join(space.root, name);
  Deno.mkdirSync(project, { recursive: true });
  return { ...space, project };
}

function git(space, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const options = { args: [...identity, ...args], cwd: space.project, env: space.env };
  const { success, stderr } = new Deno.Command("git", options).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
}

Deno.test("always approves the same scopes for every tool, until the project is revoked", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  await kiln.add(reader("first", { read: ["data"] }), user("always"));
  assert.equal((await kiln.add(reader("second", { read: ["data/a.txt"] }))).state, "ready");
  assert.equal(await kiln.result("second", A), "A");
  assert.equal((await kiln.add(reader("wider", { read: ["private"] }))).state, "pending");

  const silent = user("unanswered");
  await kiln.add(reader("sender", { read: ["data"], net: ["localhost"] }), silent);
  assert.deepEqual(silent.requests[0].access.map(({ kind }) => kind), ["net", "read"]);

  kiln.onChange(() => {});
  await kiln.add(
    tool("spin", "context.progress(1); for (;;);", { permissions: { read: ["data"] } }),
  );
  let began = false;
  const call = kiln.call("spin", {}, { onProgress: () => began = true });
  await until(() => began);
  await using terminal = open(space, { actor: "user" });
  assert.deepEqual(terminal.allowed(), ["--allow-read=data"]);
  assert.equal(await terminal.revokeProject(), true);
  assert.equal((await call).fault.type, "Revoked");
  assert.deepEqual([kiln.tool("first").state, kiln.tool("second").state], ["ready", "pending"]);
  assert.equal(await terminal.revokeProject(), false);
});

Deno.test("always is not offered, or taken, for a secret, full access or a cloned entry", async () => {
  using space = scratch(FILES);
  writeCatalog(space, [reader("cloned", { read: ["data"] })]);
  await using kiln = open(space);
  const always = user("always");
  assert.equal(await kiln.result("cloned", A, always), "A");
  await kiln.add(reader("keyed", { env: ["KEY"], read: ["data"] }), always);
  await kiln.add(reader("free", { unsandboxed: true }), always);
  assert.deepEqual(always.requests.map(({ offersAlways }) => offersAlways), [false, false, false]);
  assert.deepEqual(kiln.allowed(), []);
});

Deno.test("a linked worktree has its main checkout's trust and approvals, for its own files", {
  ignore: lacks("git"),
}, async () => {
  using space = scratch(FILES);
  git(space, "init", "-q");
  await using main = open(space);
  await main.add(reader("read", { read: ["data"] }), YES);
  git(space, "add", ".");
  git(space, "commit", "-qm", "Add a tool");
  git(space, "worktree", "add", "-q", "../linked");
  space.write("../linked/data/a.txt", "linked");
  await using linked = open(beside(space, "linked"));
  assert.equal(await linked.result("read", A), "linked");
  assert.equal((await linked.edit({ name: "read", timeout_ms: 9_000 })).state, "ready");
  const wider = await linked.edit({ name: "read", permissions: { read: ["private"] } });
  assert.equal(wider.state, "pending");
  const mains = { read: [join(space.project, "data")] };
  assert.equal((await linked.edit({ name: "read", permissions: mains })).state, "pending");
  assert.equal((await linked.restore("read", 1)).state, "ready");

  // A folder that only says that it is a worktree gets nothing.
  cpSync(join(space.root, "linked"), join(space.root, "copy"), { recursive: true });
  await using copy = open(beside(space, "copy"));
  assert.equal(copy.tool("read").trusted, false);

  await linked.add(reader("other", { read: ["private"] }), user("always"));
  assert.deepEqual([main.allowed(), linked.allowed()], Array(2).fill(["--allow-read=private"]));
  await linked.remove("read");
  assert.equal((await linked.add(reader("read", { read: ["data"] }))).state, "pending");
  assert.equal(await linked.revoke("read"), true);
  assert.deepEqual([main.tool("read").state, linked.tool("read").state], ["pending", "pending"]);
});

Deno.test("a personal tool is offered in every project, and approved in each that it reads", async () => {
  using space = scratch(FILES);
  space.write("../second/data/a.txt", "second");
  space.write("../home/notes.txt", "notes");
  await using first = open(space);
  await using second = open(beside(space, "second"));
  await first.add({ ...reader("read", { read: ["data"] }), personal: true }, YES);
  await first.add({ ...reader("notes", { read: ["~/notes.txt"] }), personal: true }, YES);
  assert.throws(() => Deno.statSync(space.catalog), Deno.errors.NotFound);
  assert.equal(await first.result("read", A), "A");
  assert.equal(await second.result("notes", { path: join(space.home, "notes.txt") }), "notes");
  assert.partialDeepStrictEqual(second.tool("read"), { state: "pending", personal: true });
  assert.equal(await second.result("read", A, YES), "second");
  assert.equal(first.tool("read").state, "ready");

  const theirs = { read: [join(space.project, "data")] };
  assert.equal((await second.edit({ name: "read", permissions: theirs })).state, "pending");
  await second.remove("read");
  assert.deepEqual([(await second.restore("read", 1)).state, first.tool("read").state], [
    "pending",
    "pending",
  ]);
});

Deno.test("a project's tool hides a personal one, and may call the others", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add({ ...tool("which", `return "personal";`), personal: true });
  await kiln.add(tool("caller", `return context.call("which", {});`, {
    permissions: { tools: ["which"] },
  }));
  assert.equal(await kiln.result("caller"), "personal");
  await kiln.add(tool("which", `return "project";`));
  assert.equal(await kiln.result("caller"), "project");
  await assert.rejects(kiln.add({ ...tool("caller", ""), personal: true }), /already exists/);
  await kiln.remove("which");
  assert.equal(await kiln.result("which"), "personal");

  space.write("../state/toolkiln.jsonc", "{");
  assert.deepEqual(kiln.tools().map(({ name }) => name), ["caller"]);
});

Deno.test("always counts for nothing if the request changed while the user was reading it", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  async function ask() {
    await kiln.edit({ name: "t", description: "Changed" });
    return "always";
  }
  await assert.rejects(kiln.add(reader("t", { read: ["data"] }), { ask }), /changed after/);
  assert.deepEqual(kiln.allowed(), []);
});
