import assert from "node:assert/strict";
import { npmRegistry } from "../../support/registry_npm.ts";
import { pypiRegistry } from "../../support/registry_pypi.ts";
import { lacksLanguage } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { connect, NO, YES } from "../../support/server.ts";

const RUNS = {
  javascript: {
    serve: () => npmRegistry([{ name: "thing" }]),
    fields: {
      source: 'import { id } from "thing"; export const main = () => id;',
      dependencies: ["thing"],
    },
    result: "thing@1.0.0",
  },
  python: {
    serve: () =>
      pypiRegistry([{ name: "thing", version: "1.0.0", files: { "thing.py": "V = 7" } }]),
    fields: {
      source: '# /// script\n# dependencies = ["thing"]\n# ///\nimport thing\nprint(thing.V)',
    },
    result: 7,
  },
};

for (const [language, { serve, fields, result }] of Object.entries(RUNS)) {
  const ignore = lacksLanguage(language);
  Deno.test(
    `${language}: a run's packages are approved, and kept with it`,
    { ignore },
    async () => {
      using space = scratch();
      await using registry = serve();
      const { env } = registry;
      await using refusing = await connect(space, { env, answer: NO });
      assert.match(await refusing.error("run_code", { language, ...fields }), /declined/);
      assert.deepEqual(registry.requests.filter((path) => /\.(tgz|whl)/.test(path)), []);

      await using kiln = await connect(space, { env, answer: YES });
      const { job, run } = await kiln.reply("run_code", { language, ...fields, background: true });
      assert.equal(await kiln.result("get_result", { id: job }), result);
      await registry.stop();
      assert.equal((await kiln.add({ name: "kept", from_run: run })).state, "ready");
      assert.equal(await kiln.result("kept"), result);
      const { entry } = await kiln.reply("view_source", { name: "kept", verbose: true });
      assert.deepEqual(entry.pinned, { thing: "1.0.0" });
      assert.equal(kiln.prompts.length, 1);
    },
  );
}
