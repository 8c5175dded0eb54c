import assert from "node:assert/strict";
import { shellTool, treeOf } from "../../changes/tree.ts";
import { LINUX } from "../../sandbox/start.ts";
import { open } from "../../support/kiln.ts";
import { lacks } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { connect, run } from "../../support/server.ts";
import { lacksSmallDisk, smallDisk } from "../stress/small_disk.ts";

const ignore = !LINUX || lacks("python");

Deno.test(
  "ruff formats a project, and the command line shows and reverts it",
  { ignore },
  async () => {
    using space = scratch({ "src/a.py": "x=1\n", ".env": "KEY=1" });
    const before = treeOf(space.project);
    await using kiln = await connect(space, { flags: ["--allow-write=.", "--allow-run=ruff"] });
    const permissions = { write: ["."], run: ["ruff"] };
    await kiln.add({ name: "format", language: "bash", source: "ruff format", permissions });
    const { changes } = await kiln.reply("format");
    assert.deepEqual(changes.modified, ["src/a.py"]);
    assert.match((await run(space, ["changes"])).stdout, new RegExp(`${changes.id} .* format`));
    assert.match((await run(space, ["diff"])).stdout, /modified src\/a.py\n@@.*\n-x=1\n\+x = 1/);
    assert.equal((await run(space, ["undo"])).code, 0);
    assert.deepEqual(treeOf(space.project), before);
  },
);

Deno.test("a full disk refuses the change", { ignore: ignore || lacksSmallDisk() }, async () => {
  using space = scratch({ "a.txt": "a".repeat(100_000) });
  Deno.mkdirSync(space.state, { mode: 0o700 });
  using disk = smallDisk(space.state);
  await using kiln = open(space);
  const shell = await shellTool(kiln);
  disk.fill(4);
  assert.match((await shell("echo new >a.txt")).fault.message, /old version could not be kept/);
  assert.equal(Deno.statSync(`${space.project}/a.txt`).size, 100_000);
  disk.free();
  assert.deepEqual((await shell("echo new >a.txt")).changes.modified, ["a.txt"]);
});
