import assert from "node:assert/strict";
import { satisfies } from "../../runners/python/script_metadata.ts";
import { open, YES } from "../support/kiln.ts";
import { npmRegistry } from "../support/registry_npm.ts";
import { pypiRegistry } from "../support/registry_pypi.ts";
import { scratch } from "../support/scratch.ts";
import { connect, NO } from "../support/server.ts";

const header = (line) => `# /// script\r\n# ${line}\r\n# ///\r\n`;

Deno.test("the packages that a script declares are put to the user", async () => {
  using space = scratch({
    "a/run.py": "import not_installed\nprint(1)",
    "a/requirements.txt": "# Pinned\n-i http://127.0.0.1:1\nPyYAML>=6 # why\n" +
      'colorama; sys_platform == "nowhere"\n',
    "b/scripts/run.mjs": 'import "left";\nconsole.log(1)',
    "b/package.json": '{"dependencies": {"left": "^1.2", "unused": "1"}}',
  });
  await using npm = npmRegistry(["1.2.0", "2.0.0"].map((version) => ({ name: "left", version })));
  await using pypi = pypiRegistry([{ name: "rich" }, { name: "PyYAML", version: "6.0" }]);
  await using kiln = await connect(space, { env: { ...npm.env, ...pypi.env }, answer: NO });
  const rows = [
    [{ source: `${header('dependencies = ["rich<14"]')}print(1)` }, /rich<14/],
    [{ source: `${header('dependencies = ["rich"]').replaceAll("\n", "")}print(1)` }, /rich/],
    [{ source: '#!/usr/bin/env -S deno run\nimport "npm:left@2/x";\nconsole.log(1)' }, /left@2/],
    [{ source_path: "a/run.py" }, /^(?![^]*colorama)[^]*PyYAML>=6/],
    [{ source_path: "b/scripts/run.mjs" }, /^(?![^]*unused)[^]*left@\^1.2/],
  ];
  for (const [index, [fields, shown]] of rows.entries()) {
    await kiln.call("add_tool", { name: `t${index}`, description: "A script", ...fields });
    assert.match(kiln.prompts[index].message, shown);
  }
});

Deno.test("one yes covers a script, its modules and the data files that it names", async () => {
  using space = scratch({
    "t/show.rb": 'require_relative "lib"\nputs upper(File.read(File.join(__dir__, "data.txt")))',
    "t/lib.rb": "def upper(text) = text.upcase",
    "t/data.txt": "abc",
    "t/other.txt": "canary",
  });
  await using kiln = open(space);
  await kiln.add({ name: "show", description: "A script", source_path: "t/show.rb" }, YES);
  assert.equal(await kiln.result("show"), "ABC");
  assert.deepEqual(kiln.view("show").entry.permissions, { read: ["t/data.txt"] });
});

Deno.test("requires-python is met or named", async () => {
  for (const range of ["", ">=3.10, <3.13", "~=3.11", "==3.12.*", "==3.12", "!=3.11.*", ">3.12"]) {
    assert.ok(satisfies("3.12.4", range), range);
  }
  for (const range of [">=3.13", "<3.12", "~=3.11.2", "==3.1.*", "<=3.12"]) {
    assert.ok(!satisfies("3.12.4", range), range);
  }
  using space = scratch();
  await using kiln = open(space);
  const source = `${header('requires-python = ">=4"')}print(1)`;
  await assert.rejects(kiln.add({ name: "t", description: "A script", source }), /Python >=4, but/);
});
