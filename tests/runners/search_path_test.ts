import assert from "node:assert/strict";
import { load } from "../support/runner.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

/** Each folder holds programs that print the folder's name. `wrapped` is a script for `engine`. */
const FOLDERS = { first: ["alpha", "sort"], second: ["alpha", "beta", "wrapped"], own: ["alpha"] };

async function found(source, run, access = {}) {
  using space = scratch();
  for (const [folder, names] of Object.entries(FOLDERS)) {
    Deno.mkdirSync(`${space.root}/${folder}`);
    for (const name of names) {
      const text = name === "wrapped" ? "#!/usr/bin/env cat\n" : `#!/bin/sh\necho ${folder}`;
      Deno.writeTextFileSync(`${space.root}/${folder}/${name}`, text, { mode: 0o755 });
    }
  }
  Deno.mkdirSync(`${space.root}/engine`);
  Deno.copyFileSync("/bin/echo", `${space.root}/engine/cat`);
  const before = Deno.env.get("PATH");
  const folders = ["engine", "first", "second"].map((name) => `${space.root}/${name}`);
  Deno.env.set("PATH", [...folders, before].join(":"));
  try {
    const granted = run.map((path) => `${space.root}/${path}`);
    await using tool = await load("bash", source, { access: { run: granted, ...access } });
    return (await tool.result()).replaceAll(`${space.root}/`, "");
  } finally {
    Deno.env.set("PATH", before);
  }
}

const test = (name, fn) => Deno.test({ name, ignore: lacks("bash"), fn });

test("a granted program comes before the system's of that name", async () => {
  assert.equal(await found("sort", ["first/sort"]), "first");
  assert.equal(await found("sort", [], { unsandboxed: true }), "first");
});

test("one grant's folder hides no other grant, in whatever order they are listed", async () => {
  assert.equal(await found("alpha; beta", ["second/beta", "first/alpha"]), "first\nsecond");
  assert.equal(await found("alpha; beta", ["second/beta", "own/alpha"]), "own\nsecond");
});

test("a granted script gets the interpreter that the user's PATH gives it", async () => {
  assert.equal(await found("wrapped", ["second/wrapped"]), "second/wrapped");
});

test("a program that is not granted hides no standard one", async () => {
  assert.equal(await found("echo a | sort", ["second/beta"]), "a");
});
