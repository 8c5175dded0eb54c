import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { open } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";

/*
 * version_1/ holds a project and its part of the state folder as toolkiln 0.1.0 wrote them, with
 * @PROJECT@ for the project's path. Users have such files, so never write it anew: when the format
 * changes, add a folder beside it.
 */
function installed() {
  const space = scratch();
  const folder = `project-${hash("sha256", space.project).slice(0, 32)}`;
  for (const [part, to] of [["project", "."], ["state", `../state/projects/${folder}`]]) {
    const from = join(import.meta.dirname, "version_1", part);
    for (const file of readdirSync(from, { recursive: true, withFileTypes: true })) {
      if (!file.isFile()) continue;
      const path = join(file.parentPath, file.name);
      const text = Deno.readTextFileSync(path).replaceAll("@PROJECT@", space.project);
      space.write(join(to, relative(from, path)), text);
    }
  }
  return space;
}

const ignore = Deno.build.os === "windows";

Deno.test("format 1: trust, approvals and secrets hold, and tools run", { ignore }, async () => {
  using space = installed();
  const catalog = Deno.readTextFileSync(space.catalog);
  await using kiln = open(space);
  const rows = kiln.tools().map((tool) => [tool.name, tool.state, tool.trusted, tool.revision]);
  assert.deepEqual(rows, [
    ["cloned", "ready", true, 1],
    ["edited", "ready", true, 2],
    ["keyed", "ready", true, 1],
    ["reader", "ready", true, 1],
    ["revoked", "pending", true, 1],
    ["stranger", "pending", false, 1],
    ["watched", "ready", true, 1],
  ]);
  const results = { cloned: 3, edited: 2, keyed: "not-a-real-key".length, reader: "A", watched: 5 };
  for (const [name, result] of Object.entries(results)) {
    assert.equal(await kiln.result(name), result);
  }
  assert.equal((await kiln.test("edited"))[0].result, 1915883588174806058n);
  assert.equal(Deno.readTextFileSync(space.catalog), catalog);
  space.write("tools/n.js", "export const n = 7;\n");
  assert.equal(await kiln.result("watched"), 7);
});

Deno.test("format 1: a secret survives the file's move to format 2", { ignore }, async () => {
  using space = installed();
  await using kiln = open(space);
  await kiln.secrets.set("OTHER", "another-value", { hosts: ["api.test"] });
  assert.equal(JSON.parse(Deno.readTextFileSync(kiln.secrets.files[0].location)).version, 2);
  await using later = open(space);
  assert.equal(await later.result("keyed"), "not-a-real-key".length);
});

Deno.test("format 1: the log is read, and old revisions are restored", { ignore }, async () => {
  using space = installed();
  await using kiln = open(space);
  const events = kiln.log().filter(({ tool }) => tool === "edited").map(({ event }) => event);
  assert.deepEqual(events, ["added", "edited", "called"]);
  assert.deepEqual(kiln.history("removed").map(({ action }) => action), ["added", "removed"]);
  for (const [name, result] of [["edited", 1], ["removed", 6]]) {
    assert.partialDeepStrictEqual(await kiln.restore(name), { state: "ready", revision: 3 });
    assert.equal(await kiln.result(name), result);
  }
  assert.match(Deno.readTextFileSync(space.catalog), /^\/\/ The team's tools/);
});

Deno.test("format 1: an approval is bound to the schema that it was given for", {
  ignore,
}, async () => {
  using space = installed();
  await using kiln = open(space);
  const input_schema = { type: "object", properties: { anything: {} } };
  assert.equal((await kiln.edit({ name: "keyed", input_schema })).state, "pending");
  await using later = open(space);
  assert.equal((await later.restore("keyed")).state, "ready");
  assert.equal(await later.result("keyed"), "not-a-real-key".length);
  assert.equal(await later.result("reader"), "A");
});
