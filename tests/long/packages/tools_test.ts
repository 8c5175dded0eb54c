import assert from "node:assert/strict";
import { npmRegistry } from "../../support/registry_npm.ts";
import { pypiRegistry } from "../../support/registry_pypi.ts";
import { lacksLanguage } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { connect, YES } from "../../support/server.ts";

const INSTALL = ["--allow-install"];

Deno.test("a tool imports ES modules and CommonJS packages that it declares", async () => {
  using space = scratch();
  await using registry = npmRegistry([
    { name: "common" },
    {
      name: "modern",
      type: "module",
      exports: { ".": "./main.js", "./extra": "./lib/extra.js" },
      dependencies: { common: "^1" },
      files: {
        "main.js": `import { id } from "common"; export default () => "modern+" + id;`,
        "lib/extra.js": "export const extra = 7;",
      },
    },
  ]);
  await using kiln = await connect(space, { flags: INSTALL, env: registry.env });
  const dependencies = ["modern", "common@1"];
  await kiln.add({
    name: "imports",
    language: "typescript",
    dependencies,
    source: `import modern from "npm:modern";
      import { extra } from "modern/extra";
      import { id } from "common";
      export const main = (): unknown[] => [modern(), extra, id];`,
  });
  assert.deepEqual(await kiln.result("imports"), ["modern+common@1.0.0", 7, "common@1.0.0"]);

  await registry.stop();
  const source = `const { id } = require("common"); module.exports = { main: () => id };`;
  await kiln.add({ name: "requires", language: "javascript", dependencies, source });
  assert.equal(await kiln.result("requires"), "common@1.0.0");

  const undeclared = { name: "bare", description: "Bare", language: "javascript", source };
  assert.match(await kiln.error("add_tool", undeclared), /common[^]*dependencies/);
});

const LANGUAGES = {
  javascript: {
    serve: npmRegistry,
    versions: ["1.0.0", "1.1.0"],
    thing: (version) => ({
      name: "thing",
      version,
      files: { "index.js": `exports.version = "${version}"; exports.file = __filename;` },
    }),
    source: `import { readFileSync, writeFileSync } from "node:fs";
      import thing from "thing";
      export function main({ spoil }) {
        if (spoil) writeFileSync(thing.file, "");
        return [thing.version, readFileSync(thing.file).length > 0];
      }`,
  },
  python: {
    serve: pypiRegistry,
    versions: ["1.0", "1.1"],
    thing: (version) => ({ name: "thing", version, files: { "thing.py": `V = "${version}"` } }),
    source: [
      "import thing",
      "def main(spoil=False):",
      "    if spoil: open(thing.__file__, 'w').close()",
      "    return [thing.V, open(thing.__file__).read() != '']",
    ].join("\n"),
  },
};

for (const [language, { serve, versions, thing, source }] of Object.entries(LANGUAGES)) {
  Deno.test(`${language} packages`, { ignore: lacksLanguage(language) }, async ({ step }) => {
    using space = scratch();
    await using registry = serve([thing(versions[0])]);
    const { env } = registry;
    // A "no" would be remembered, so the first prompt is only dismissed.
    let answer = { action: "cancel" };
    await using kiln = await connect(space, { env, answer: () => answer });
    const input_schema = { type: "object", properties: { spoil: { type: "boolean" } } };
    const working = [versions[0], true];

    await step("that do not exist are refused before the user is asked", async () => {
      const entry = { name: "typo", description: "A typo.", language, source, input_schema };
      const dependencies = ["thing", "absent"];
      const error = await kiln.error("add_tool", { ...entry, dependencies });
      assert.match(error, /Could not install[^]*absent[^]*Check the name/);
      assert.match(await kiln.error("run_code", { language, source, dependencies }), /absent/);
      assert.deepEqual(kiln.prompts, []);
    });

    await step("are fetched only once the user agrees", async () => {
      const entry = { name: "user", language, source, input_schema, dependencies: ["thing"] };
      assert.equal((await kiln.add(entry)).state, "pending");
      assert.deepEqual(registry.requests.filter((path) => /\.(tgz|whl)/.test(path)), []);
      answer = YES;
      assert.deepEqual(await kiln.result("user"), working);
    });

    await step("are read-only to the tool", async () => {
      assert.match(await kiln.error("user", { spoil: true }), /write|denied/i);
      assert.deepEqual(await kiln.result("user"), working);
    });

    await step("that fail to install leave the last good revision", async () => {
      const before = Deno.readTextFileSync(space.catalog);
      const edit = { name: "user", dependencies: ["thing", "absent"] };
      assert.match(await kiln.error("edit_tool", edit), /Could not install[^]*absent/);
      assert.equal(Deno.readTextFileSync(space.catalog), before);
      assert.deepEqual(await kiln.result("user"), working);
    });

    await step("reach a teammate at the pinned versions", async () => {
      registry.publish(thing(versions[1]));
      const catalog = Deno.readTextFileSync(space.catalog);
      using clone = scratch({ "toolkiln.jsonc": catalog });
      await using teammate = await connect(clone, { env, flags: [...INSTALL, "--trust-catalog"] });
      assert.deepEqual(await teammate.result("user"), working);
      assert.equal(Deno.readTextFileSync(clone.catalog), catalog);
    });
  });
}
