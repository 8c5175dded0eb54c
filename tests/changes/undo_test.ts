import assert from "node:assert/strict";
import { open } from "../support/kiln.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { exists, LINUX } from "../sandbox/start.ts";
import { shellTool, treeOf } from "./tree.ts";

const test = (name, body) => Deno.test(name, { ignore: !LINUX || lacks("python") }, body);
const FILES = { "a.txt": "a", "b.txt": "b", "src/c.txt": "c", "src/deep/d.txt": "d" };
const read = (space, path) => Deno.readTextFileSync(`${space.project}/${path}`);

test("a call reports its changes, and a later server undoes them", async () => {
  using space = scratch(FILES);
  const before = treeOf(space.project);
  let changes;
  {
    await using kiln = open(space);
    const shell = await shellTool(kiln);
    assert.equal((await shell("cat a.txt >same; cat same >a.txt; rm same")).changes, undefined);
    ({ changes } = await shell(`echo new >a.txt; rm b.txt; mv src lib; chmod 755 lib/c.txt
      ln -s a.txt link; mkdir empty; echo x >$'bad\\xff'; exit 1`));
  }
  assert.deepEqual(changes, {
    id: changes.id,
    created: ["bad\udcff", "empty/", "lib/c.txt", "lib/deep/d.txt", "link"],
    modified: ["a.txt"],
    deleted: ["b.txt", "src/c.txt", "src/deep/d.txt"],
  });
  await using kiln = open(space);
  assert.equal((await kiln.undo(changes.id)).restored.length, 9);
  assert.deepEqual(treeOf(space.project), before);
  await assert.rejects(kiln.undo(changes.id), /already undone/);
  await assert.rejects(kiln.undo("../../x"), /No changes have the ID/);
});

test("undo leaves what someone else changed since, and loses no moved file", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const shell = await shellTool(kiln);
  const { changes } = await shell("echo 1 >a.txt; mv b.txt moved; echo 1 >src/c.txt; mkdir new");
  for (const path of ["a.txt", "b.txt", "new/mine"]) space.write(path, "mine");
  const { restored, changed_since } = await kiln.undo(changes.id);
  assert.deepEqual([restored, changed_since], [["src/c.txt"], ["a.txt", "b.txt", "new"]]);
  assert.deepEqual(["a.txt", "moved", "src/c.txt"].map((at) => read(space, at)), [
    "mine",
    "b",
    "c",
  ]);
});

test("calls that run at once keep their changes apart, and a cancelled one has its own", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const shell = await shellTool(kiln);
  const cancel = new AbortController();
  const slow = shell("echo 1 >a.txt; echo 1 >src/c.txt; touch began; sleep 60", cancel);
  await until(() => exists(`${space.project}/began`));
  const quick = await shell("echo 2 >b.txt; echo 2 >src/c.txt");
  cancel.abort();
  const { changes } = await slow;
  assert.deepEqual([changes.modified, quick.changes.created], [["a.txt", "src/c.txt"], []]);
  assert.deepEqual((await kiln.undo(changes.id)).changed_since, ["src/c.txt"]);
  await kiln.undo(quick.changes.id);
  await kiln.undo(changes.id);
  assert.deepEqual(Object.keys(FILES).map((path) => read(space, path)), Object.values(FILES));
});

test("a descriptor or mapping that outlives a call is recorded in the next", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const source = `import ctypes, os
log = open("a.txt", "a")
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
file = os.open("b.txt", os.O_RDWR)
mapped = libc.mmap(None, ctypes.c_size_t(1), 3, 1, file, ctypes.c_long(0))
os.close(file)
def main(word):
    print(word, end="", file=log, flush=True)
    ctypes.memmove(mapped, word.encode(), 1)`;
  await kiln.grant({
    name: "kept",
    source,
    call_style: "keywords",
    keep_alive: true,
    permissions: { write: ["."] },
  });
  await kiln.result("kept", { word: "1" });
  const { changes } = await kiln.call("kept", { word: "2" });
  assert.deepEqual(changes.modified, ["a.txt", "b.txt"]);
  await kiln.undo(changes.id);
  await kiln.result("kept", { word: "3" });
  assert.equal(read(space, "a.txt"), "a13");
});

test("what a called tool and an example write belongs to the call, and is rolled back", async () => {
  using space = scratch(FILES);
  const before = treeOf(space.project);
  await using kiln = open(space);
  const scripts = ["echo 1 >a.txt; mkdir out", "grep 1 a.txt; touch out/x"];
  await shellTool(kiln, { examples: scripts.map((script) => ({ arguments: { script } })) });
  assert.deepEqual([treeOf(space.project), await kiln.changes()], [before, []]);
  const source = `from toolkiln import call\ndef main():\n  call("shell", {"script": "rm a.txt"})`;
  await kiln.grant({ name: "outer", source, permissions: { tools: ["shell"] } });
  assert.deepEqual((await kiln.call("outer", {})).changes.deleted, ["a.txt"]);
  await kiln.undo();
  assert.deepEqual(treeOf(space.project), before);
});

test("an agent's undo reaches only what it could write now", async () => {
  using space = scratch({ ...FILES, "../outside/c.txt": "1\n" });
  await using kiln = open(space);
  const shell = await shellTool(kiln);
  const { changes } = await shell("echo 1 >src/c.txt; echo 1 >a.txt; echo 1 >b.txt");
  await shell("mv src old; ln -s ../outside src");
  space.write(".git/config", "[include]\npath = ../a.txt\n");
  await kiln.revoke("shell");
  await assert.rejects(kiln.undo(changes.id), /only the user can undo/);
  await using user = open(space, { actor: "user" });
  const report = await user.undo(changes.id);
  assert.deepEqual([report.restored, report.protected], [["b.txt"], ["a.txt"]]);
  assert.equal(read(space, "../outside/c.txt"), "1\n");
});

test("a change too large to keep says so, and a large move is undone", async () => {
  using space = scratch({ ...FILES, huge: "", video: "" });
  for (const name of ["huge", "video"]) Deno.truncateSync(`${space.project}/${name}`, 2 ** 31);
  await using kiln = open(space);
  const { changes } = await (await shellTool(kiln))("rm huge a.txt; mv video src/");
  assert.deepEqual(changes.not_undoable, ["huge"]);
  const { restored, too_large } = await kiln.undo(changes.id);
  assert.deepEqual([restored, too_large], [["a.txt", "src/video", "video"], ["huge"]]);
});

test("undo keeps a new file that may be all that is left of a large one", async () => {
  using space = scratch({ huge: "" });
  Deno.truncateSync(`${space.project}/huge`, 2 ** 31);
  await using kiln = open(space);
  const { changes } = await (await shellTool(kiln))("echo packed >huge.gz; rm huge");
  assert.deepEqual((await kiln.undo(changes.id)).too_large, ["huge", "huge.gz"]);
  assert.equal(read(space, "huge.gz"), "packed\n");
});

test("a scope's empty folder stays until the last call that may use it ends", async () => {
  using space = scratch({ ...FILES, "sync/keep": "" });
  await using kiln = open(space);
  const permissions = { read: ["a.txt"], write: ["out/", "sync"] };
  const shell = await shellTool(kiln, { permissions });
  const meet = (mine, other) =>
    `: >sync/${mine}; until [[ -e sync/${other} ]]; do sleep 0.02; done`;
  const first = shell(meet("first", "second"));
  await until(() => exists(`${space.project}/sync/first`), "the first call");
  const second = shell(`${meet("second", "go")}; cp a.txt out`);
  await first;
  space.write("sync/go", "");
  await second;
  assert.equal(read(space, "out/a.txt"), "a");
});

test("unpacked names are reported, and undo spares a repository that is in use", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const shell = await shellTool(kiln);
  const make = (name) =>
    shell(`git init -q ${name}; cd ${name}; mkdir .vscode; git config core.pager x
      git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first`);
  const { changes } = await make("one");
  assert.deepEqual(changes.protected, ["one/.git", "one/.vscode"]);
  assert.deepEqual(changes.disabled, ["one/.git/config: core.pager"]);
  await kiln.undo(changes.id);
  assert.ok(!exists(`${space.project}/one`));
  const used = await make("two");
  const git = (...args) =>
    new Deno.Command("git", { args, cwd: `${space.project}/two` }).outputSync();
  git("branch", "mine");
  await kiln.undo(used.changes.id);
  assert.ok(git("log", "mine").success);
});

test("the journal drops calls that are too old", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const shell = await shellTool(kiln);
  const [old, recent] = [await shell("rm a.txt"), await shell("rm b.txt")].map((at) =>
    at.changes.id
  );
  const [{ name }] = Deno.readDirSync(`${space.state}/projects`);
  const done = `${space.state}/projects/${name}/changes/done`;
  const then = (Date.now() - 15 * 86_400_000).toString(36).padStart(9, "0");
  Deno.renameSync(`${done}/${old}`, `${done}/${then}000`);
  await kiln.preload();
  assert.deepEqual((await kiln.changes()).map(({ id }) => id), [recent]);
});
