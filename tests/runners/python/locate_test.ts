import assert from "node:assert/strict";
import { python as runner } from "../../../runners/python/runner.ts";
import { scratch } from "../../support/scratch.ts";
import { TEST_PYTHON } from "../../support/runtimes.ts";
import { once, test } from "./python.ts";

/** Searches with these variables set. */
async function locate(env, search = {}) {
  const before = Deno.env.toObject();
  for (const [name, value] of Object.entries(env)) Deno.env.set(name, value);
  try {
    return await runner.locate(search);
  } finally {
    for (const name in env) {
      name in before ? Deno.env.set(name, before[name]) : Deno.env.delete(name);
    }
  }
}

function program(space, path, text) {
  const file = space.write(path, `#!/bin/sh\n${text}\n`);
  Deno.chmodSync(file, 0o755);
  return file;
}

test("a shim is seen through once, and again when its default version changes", async () => {
  using space = scratch();
  const real = await runner.locate({});
  const log = `${space.root}/log`;
  program(space, "../manager/shims/python3", `pwd >> '${log}'; exec '${real.path}' "$@"`);
  const search = () => locate({ PATH: `${space.root}/manager/shims` }, { cache: space.state });
  assert.equal((await search()).path, real.path);
  assert.equal((await search()).path, real.path);
  assert.equal(Deno.readTextFileSync(log), "/\n");
  space.write("../manager/version", "3.12");
  await search();
  assert.equal(Deno.readTextFileSync(log), "/\n/\n");
});

test("the shim's bytecode is cached, and made again if the file was cut short", async () => {
  using space = scratch();
  const inspect = async () => {
    const interpreter = await runner.locate({ cache: space.state });
    const program = { source: "def main(n: int): pass", files: {}, entryPoint: "main" };
    assert.deepEqual((await runner.inspect(program, { interpreter, diy: false })).schema.required, [
      "n",
    ]);
  };
  await inspect();
  const { name } = [...Deno.readDirSync(space.state)].find(({ name }) => name.endsWith("bytecode"));
  await inspect();
  Deno.truncateSync(`${space.state}/${name}`, 100);
  await inspect();
  assert.ok(Deno.statSync(`${space.state}/${name}`).size > 100);
});

test("a missing or old Python says what to install", async () => {
  using space = scratch();
  const old = program(space, "python3", String.raw`printf '%s\0' /bin/sh 3.10.9`);
  await assert.rejects(locate({ PATH: space.home }), /3\.11 or later\. No python3.*python\.org/);
  await assert.rejects(locate({ PATH: space.project }), /is version 3\.10\.9.*--python/);
  await assert.rejects(runner.locate({ chosen: `${old}x` }), /python3x, is not a program/);
  assert.ok(await locate({ PATH: `${space.project}:${Deno.env.get("PATH")}` }));
});

test("a project's environment is used only if it was activated or chosen", async () => {
  using space = scratch();
  const { project } = space;
  const venv = `${project}/.venv`;
  const args = ["-m", "venv", "--without-pip", venv];
  await new Deno.Command((await runner.locate({ chosen: TEST_PYTHON })).path, { args }).output();
  const [{ name }] = Deno.readDirSync(`${venv}/lib`);
  space.write(`.venv/lib/${name}/site-packages/mine.py`, "N = 7");
  space.write(`.venv/lib/${name}/site-packages/a.pth`, `import os; os.mkdir("${project}/ran")`);
  space.write(`.venv/lib/${name}/site-packages/b.start`, "starter:run");
  const starter = `import os\ndef run(): os.mkdir("${project}/ran")`;
  space.write(`.venv/lib/${name}/site-packages/starter.py`, starter);
  const chosen = `${venv}/bin/python3`;
  const PATH = `${venv}/bin:${Deno.env.get("PATH")}`;
  assert.notEqual((await locate({ PATH }, { project })).path, chosen);
  const { path, read } = await locate({ PATH, VIRTUAL_ENV: venv }, { project });
  assert.equal(path, chosen);
  assert.ok(!read.includes(project) && !read.includes(venv));
  const source = "import mine\ndef main(args): return [mine.N, sys.prefix]";
  assert.deepEqual((await once(source, { chosen })).result, [7, venv]);
  assert.throws(() => Deno.statSync(`${project}/ran`), Deno.errors.NotFound);
  // The same files do run inside the sandbox.
  await once(source, { chosen, access: { write: [project] } });
  assert.ok(Deno.statSync(`${project}/ran`).isDirectory);
});
