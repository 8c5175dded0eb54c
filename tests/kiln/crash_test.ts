import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";
import { draftsIn } from "../long/stress/leftovers.ts";
import { reader, writeCatalog } from "./tools.ts";

const CHANGES = {
  add: (kiln) => kiln.add(tool("new", "")),
  edit: (kiln) => kiln.edit({ name: "read", description: "Reworded" }),
  remove: (kiln) => kiln.remove("read"),
  restore: (kiln) => kiln.restore("gone"),
  approve: async (kiln) => kiln.approve(await kiln.request("cloned")),
  revoke: (kiln) => kiln.revoke("read"),
  "edit of a cloned entry": (kiln) => kiln.edit(tool("cloned", "return 2;")),
};

async function prepare(space) {
  writeCatalog(space, [tool("cloned", "return 1;")]);
  await using kiln = open(space);
  await kiln.add(reader("read", { read: ["data"] }), YES);
  await kiln.add(reader("gone", { read: ["data"] }), YES);
  await kiln.remove("gone");
}

/** All that a newly started toolkiln would say of these tools. */
async function facts(space) {
  await using kiln = open(space, { actor: "user" });
  return ["read", "gone", "cloned", "new"].map((name) => {
    const { state, revision, trusted, entry } = kiln.tools().find((it) => it.name === name) ?? {};
    try {
      return { state, revision, trusted, entry, past: kiln.history(name).map((it) => it.action) };
    } catch (error) {
      return error.message;
    }
  });
}

/** Runs `work`, and `before` ahead of each step that changes what a reader of the disk sees. */
async function atEachStep(before, work) {
  const { renameSync, removeSync } = Deno;
  Deno.renameSync = (from, to) => (before(to), renameSync(from, to));
  Deno.removeSync = (path, options) => (before(), removeSync(path, options));
  try {
    return await work();
  } finally {
    Object.assign(Deno, { renameSync, removeSync });
  }
}

function copy(from, to) {
  for (const folder of ["project", "state"]) {
    cpSync(join(from, folder), join(to, folder), { recursive: true });
  }
}

for (const [title, change] of Object.entries(CHANGES)) {
  Deno.test(`${title}: a crash at any step leaves all of the change or none`, async () => {
    using space = scratch({ "data/a": "" });
    await prepare(space);
    const before = await facts(space);
    const cuts = [];
    const cut = () => copy(space.root, cuts[cuts.length] = join(space.root, `cut${cuts.length}`));
    {
      await using kiln = open(space);
      await atEachStep(cut, () => change(kiln));
    }
    const after = await facts(space);
    assert.notDeepEqual(after, before);
    assert.ok(cuts.length > 0);
    for (const cut of cuts) {
      for (const folder of [space.project, space.state]) {
        Deno.removeSync(folder, { recursive: true });
      }
      copy(cut, space.root);
      const found = await facts(space);
      assert.ok([before, after].map(JSON.stringify).includes(JSON.stringify(found)), cut);
      await using kiln = open(space);
      await kiln.add(tool("unrelated", ""));
      assert.deepEqual(await facts(space), found);
      assert.deepEqual([space.project, space.state].flatMap(draftsIn), []);
    }
  });
}

Deno.test("a disk that fills at any step refuses the change, and loses nothing", async () => {
  using space = scratch({ "data/a": "" });
  await prepare(space);
  await using kiln = open(space);
  for (const change of [CHANGES.edit, CHANGES.add, CHANGES.remove]) {
    const before = await facts(space);
    for (let room = 0, done = false; !done; room++) {
      let left = room;
      const write = (path) => {
        if (path && left-- <= 0) throw new Error("No space left on device");
      };
      done = await atEachStep(write, () => change(kiln)).then(() => true, async (error) => {
        assert.match(error.message, /No space left/);
        assert.deepEqual(await facts(space), before);
      });
    }
    assert.notDeepEqual(await facts(space), before);
  }
});

Deno.test("a removal ends an approval, also if Git then brings the entry back", async () => {
  using space = scratch({ "data/a": "" });
  await prepare(space);
  const committed = Deno.readTextFileSync(space.catalog);
  await using kiln = open(space);
  await kiln.remove("read");
  space.write("toolkiln.jsonc", committed);
  assert.equal(kiln.tool("read").state, "pending");
});
