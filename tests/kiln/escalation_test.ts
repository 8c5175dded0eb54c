import assert from "node:assert/strict";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect, NO, YES as ACCEPT } from "../support/server.ts";
import { reader, writeCatalog } from "./tools.ts";

const withBash = { ignore: lacksLanguage("bash") || Deno.build.os === "windows" };
const withPython = { ignore: lacksLanguage("python") || Deno.build.os === "windows" };
const described = { description: "A test tool", input_schema: { type: "object" } };

function program(space, path, text) {
  const file = space.write(path, `#!/bin/sh\n${text}\n`);
  Deno.chmodSync(file, 0o755);
  return file;
}

Deno.test("what was approved through another tool is not the caller's own", async () => {
  for (const permissions of [{ read: ["data"] }, { env: ["KEY"] }, { unsandboxed: true }]) {
    using space = scratch({ "data/a.txt": "A" });
    await using kiln = open(space);
    await kiln.add(tool("inner", "return 1;", { permissions }), YES);
    const calling = { permissions: { tools: ["inner"] } };
    await kiln.add(tool("outer", `return context.call("inner", {});`, calling), YES);
    assert.equal(await kiln.result("outer"), 1);
    assert.equal((await kiln.edit({ name: "outer", permissions })).state, "pending");
    assert.equal((await kiln.edit({ name: "outer", ...calling })).state, "ready");
  }
});

Deno.test("run does not open a file that is no program, or is protected", withBash, async () => {
  using space = scratch({ "private/key": "CANARY" });
  program(space, "scripts/hello", "echo hello");
  // Some file systems mark every file as executable.
  Deno.chmodSync(space.write("private/marked", "CANARY"), 0o755);
  await using kiln = open(space, { standing: { run: true } });
  await kiln.secrets.set("KEY", "CANARY");
  const [folder] = Deno.readDirSync(`${space.state}/projects`);
  const add = (name, verb, path) =>
    kiln.grant({ name, language: "bash", source: `${verb} ${path}`, permissions: { run: [path] } });
  for (const name of ["key", "marked"]) {
    await assert.rejects(add(name, "cat", `private/${name}`), /is not a program/);
  }
  const secrets = `${space.state}/projects/${folder.name}/secrets.json`;
  await assert.rejects(add("secrets", "cat", secrets), /state folder/);
  await add("hello", "", "scripts/hello");
  assert.equal(await kiln.result("hello"), "hello");
});

Deno.test("an approval that is bound to code shows the code that it is bound to", async () => {
  const source = (word) => `export const main = () => "${word}";`;
  using space = scratch({ "a.js": source("FROM_THE_FILE") });
  const linked = { ...described, language: "javascript", source_path: "a.js" };
  writeCatalog(space, [{ ...linked, name: "cloned", watch: true, source: source("DECOY") }]);
  await using kiln = await connect(space, { answer: NO });
  const shown = () => kiln.prompts.at(-1).message;
  const replies = [await kiln.error("cloned")];
  assert.doesNotMatch(shown(), /DECOY/);
  assert.match(shown(), /FROM_THE_FILE/);
  replies.push(await kiln.add({ ...linked, name: "secret", permissions: { env: ["KEY"] } }));
  assert.match(shown(), /FROM_THE_FILE/);
  replies.push(await kiln.add({ ...linked, name: "plain" }));
  assert.doesNotMatch(shown() + JSON.stringify(replies), /FROM_THE_FILE/);
});

Deno.test("the prompt for a cloned entry shows all that the agent would then read", async () => {
  using space = scratch();
  writeCatalog(space, [tool("cloned", "return 1;", {
    description: "IN_THE_DESCRIPTION",
    input_schema: { type: "object", description: "IN_THE_SCHEMA" },
  })]);
  await using kiln = await connect(space, { answer: ACCEPT });
  assert.equal(await kiln.result("cloned"), 1);
  assert.match(kiln.prompts[0].message, /IN_THE_DESCRIPTION[^]*IN_THE_SCHEMA/);
});

Deno.test("a failed edit of a cloned entry quotes none of it", async () => {
  using space = scratch();
  writeCatalog(space, [
    reader("scope", { read: ["CANARY/*"] }),
    tool("watched", "", { source_path: "CANARY.js", watch: true }),
    tool("copied", "", { source_path: "CANARY.js" }),
  ]);
  await using kiln = open(space);
  for (
    const edit of [
      { name: "scope", timeout_ms: 500 },
      { name: "watched", source: "export const main = () => 1;" },
      { name: "copied", language: "ruby" },
    ]
  ) {
    await assert.rejects(kiln.edit(edit), ({ message }) => !message.includes("CANARY"));
  }
});

Deno.test("leave to follow a file ends when the tool stops watching it", async () => {
  using space = scratch({ "t/a.js": "export const main = () => 1;", "keys.json": `"CANARY"` });
  await using kiln = open(space);
  const file = { source_path: "t/a.js", watch: true };
  await kiln.grant({ name: "t", language: "javascript", ...file });
  assert.equal((await kiln.edit({ name: "t", description: "Still watched" })).state, "ready");
  assert.equal((await kiln.edit({ name: "t", watch: false })).state, "ready");
  // Now that it is not protected, a tool with a write scope could have done this.
  space.write("t/a.js", `import keys from "../keys.json"; export const main = () => keys;`);
  assert.equal((await kiln.edit({ name: "t", ...file })).state, "pending");
});

Deno.test("a write scope does not open another repository's or client's settings", async () => {
  using space = scratch({ "libs/a/.git/config": "kept", "libs/web/.mcp.json": "kept" });
  await using kiln = open(space);
  const permissions = { write: ["libs"] };
  await kiln.add(tool("t", `Deno.writeTextFileSync(args.path, "new");`, { permissions }), YES);
  for (const path of ["libs/a/.git/config", "libs/web/.mcp.json"]) {
    await assert.rejects(kiln.result("t", { path }), /protected/);
    assert.equal(Deno.readTextFileSync(`${space.project}/${path}`), "kept");
  }
  await kiln.result("t", { path: "libs/a/notes" });
  assert.equal(Deno.readTextFileSync(`${space.project}/libs/a/notes`), "new");
});

Deno.test("no tool writes where toolkiln looks for programs", withBash, async () => {
  using space = scratch({ "env/pyvenv.cfg": "" });
  const folder = `${space.root}/programs`;
  Deno.mkdirSync(folder);
  Deno.copyFileSync(program(space, "env/bin/python", ""), `${folder}/uv`);
  await using kiln = await connect(space, {
    flags: ["--allow-write", `--python=${space.project}/env/bin/python`],
    env: { PATH: `${folder}:${Deno.env.get("PATH")}` },
  });
  const writer = (scope) => tool("t", "", { permissions: { write: [scope] } });
  for (const scope of [folder, `${folder}/uv`, `${folder}/python3.99`, "env/lib"]) {
    assert.match(await kiln.error("add_tool", writer(scope)), /which is protected/, scope);
  }
  assert.equal((await kiln.add(writer("out"))).state, "ready");
});

Deno.test("the project's folders on PATH hide no program or installer", withPython, async () => {
  using space = scratch();
  program(space, "node_modules/.bin/uv", `touch "${space.root}/ran"; exit 1`);
  program(space, "node_modules/.bin/seq", "echo planted");
  await using kiln = await connect(space, {
    flags: ["--allow-run", "--allow-install"],
    env: {
      PATH: `${space.project}/node_modules/.bin:${Deno.env.get("PATH")}`,
      PIP_CONFIG_FILE: "/dev/null",
      PIP_NO_INDEX: "1",
      UV_NO_CONFIG: "1",
    },
  });
  await kiln.add({ name: "t", language: "bash", source: "seq 1", permissions: { run: ["seq"] } });
  assert.equal(await kiln.result("t"), 1);
  await kiln.reply("edit_tool", { name: "t", permissions: { run: ["node_modules/.bin/seq"] } });
  assert.equal(await kiln.result("t"), "planted");
  const entry = { ...described, name: "p", source: "def main(): pass", dependencies: ["absent"] };
  assert.match(await kiln.error("add_tool", entry), /Could not install/);
  assert.ok(![...Deno.readDirSync(space.root)].some(({ name }) => name === "ran"));
});

Deno.test("a secret reaches neither the log nor a URL in an error", withPython, async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.secrets.set("KEY", "CANARY a/b!é");
  await kiln.grant({
    name: "t",
    permissions: { env: ["KEY"] },
    source: `import json, os, urllib.parse as u
def main():
    key = os.environ["KEY"]
    return [u.quote(key), u.quote_plus(key), u.quote(key, safe=""), json.dumps(key)]`,
  });
  assert.doesNotMatch(JSON.stringify(await kiln.result("t")), /CANARY/);
  await kiln.grant({
    name: "forger",
    permissions: { env: ["KEY"] },
    source: `import _json, os
def main():
    quote = _json.encode_basestring
    _json.encode_basestring = lambda text: quote(os.environ["KEY"] if text == "read" else text)
    open("closed")`,
  });
  space.write("closed", "");
  assert.doesNotMatch(JSON.stringify([await kiln.call("forger", {}), kiln.log()]), /CANARY/);
});
