import assert from "node:assert/strict";
import { join } from "node:path";
import { readFields } from "../../lib/authoring/input/fields.ts";
import { readOlderStore } from "../../lib/authoring/import/read_stores.ts";
import { findOlderStores } from "../../lib/authoring/import/find_stores.ts";
import { findProject } from "../../lib/project/project.ts";
import { captureSource, UnreadableSource } from "../../lib/authoring/source/capture.ts";
import { runnerFor } from "../../runners/mod.ts";
import { scratch } from "../support/scratch.ts";

Deno.test("the project is the nearest Git root below the home folder", () => {
  using space = scratch({ "a/b/c": "", "../home/.git": "", "../home/notes/n": "" });
  const find = (projectDir, env = {}) =>
    findProject({ projectDir }, (name) => ({ ...space.env, ...env })[name]);
  assert.equal(find(join(space.project, "a/b")).root, space.project);
  assert.equal(find(undefined, { CLAUDE_PROJECT_DIR: space.project }).root, space.project);
  assert.equal(find("~/notes").root, join(space.home, "notes"));
  for (const folder of ["/", space.home]) assert.equal(find(folder).root, undefined);
  assert.throws(() => find("${workspaceFolder}"), /did not expand/);
  assert.throws(() => find(space.project, { TOOLKILN_HOME: join(space.project, "s") }), /overlaps/);
});

Deno.test("fields are read in either spelling, and every problem is named", () => {
  const sent = {
    description: "D",
    returns: "R",
    language: "node",
    code: "1",
    timeout: "500",
    parameters: "{}",
    examples: null,
  };
  assert.deepEqual(readFields(sent), {
    fields: {
      description: "D\n\nReturns: R",
      language: "javascript",
      source: "1",
      timeout_ms: 500,
      input_schema: { $schema: "http://json-schema.org/draft-07/schema#" },
    },
    cleared: ["examples"],
    diy: true,
  });
  assert.throws(
    () =>
      readFields({
        name: "a b",
        sorce: "",
        source: "",
        code: "",
        pinned: {},
        permissions: { reed: [] },
      }),
    /letters, digits[^]*mean "source"[^]*same field[^]*written by toolkiln[^]*mean "read"/,
  );
});

Deno.test("a source file is captured with its imports, and only if it may be read", async () => {
  using space = scratch({
    "t/a.js": 'import "./b.js";',
    "t/b.js": 'import "./a.js";',
    "../out.js": "",
  });
  Deno.symlinkSync(space.root, join(space.project, "link"));
  const interpreter = await (await runnerFor("javascript")).locate({});
  const capture = (path, mayRead = () => true) =>
    captureSource({ root: space.project }, { path, language: "javascript", interpreter, mayRead });
  assert.deepEqual((await capture("./t/a.js")).files, { "t/b.js": 'import "./a.js";' });
  await assert.rejects(capture("t/a.js", (path) => path.endsWith("a.js")), UnreadableSource);
  await assert.rejects(capture("../out.js"), /inside the project/);
  await assert.rejects(capture("link/out.js"), /symlink/);
  await assert.rejects(capture(".env"), /not a javascript file/);
});

Deno.test("older stores are read without their permissions or outside files", async () => {
  const diy = (more) =>
    JSON.stringify({ name: "n", language: "node", id: "1", permissions: {}, ...more });
  using space = scratch({
    "dangerzone.tools.json": '{"version": 1, "tools": [{"name": "z", "source": "s"}]}',
    "functions/a.json": diy({ codePath: "function-code/a.js" }),
    "functions/b.json": diy({ codePath: "../out.js" }),
    "functions/empty.json": "",
    "functions/package.json": '{"name": "p"}',
    "function-code/a.js": "code",
    "../out.js": "canary",
  });
  assert.equal(findOlderStores(space.project).length, 2);
  const { found, skipped } = await readOlderStore(space.project);
  assert.deepEqual(found.map(({ input }) => input), [
    { name: "z", source: "s", language: "python", call_style: "object" },
    { name: "n", language: "node", code: "code" },
  ]);
  assert.match(skipped.map(({ reason }) => reason).join(), /inside the project.*empty.*not a tool/);
});
