import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";
import { scratch } from "../../support/scratch.ts";
import { until } from "../../support/until.ts";

const INSTALLED = {
  "dual/package.json": {
    type: "module",
    exports: {
      ".": { types: "./none.d.ts", require: "./common.cjs", import: "./module.js" },
      "./parts/*": "./lib/*.js",
      "./parts/secret": null,
    },
    imports: { "#system": { browser: "./none.js", node: "os" } },
  },
  "dual/common.cjs": `exports.kind = "common";`,
  "dual/module.js": `import os from "#system";
    import inner from "inner";
    export const kind = ["module", typeof os.tmpdir, inner.version].join();
    export let count = 0;
    export const add = () => ++count;
    export const fail = () => { throw new Error("inside"); };`,
  "dual/lib/a.js": `export default import.meta.url.endsWith("/lib/a.js");`,
  "dual/lib/secret.js": ``,
  "polyfill/native.node": "\x7fELF",
  "dual/node_modules/inner/package.json": { version: "2.0.0" },
  "dual/node_modules/inner/index.js": `module.exports = require("./package");`,
  "inner/package.json": { version: "1.0.0" },
  "inner/index.js": `module.exports = require("./package.json");`,
  "@old/style/package.json": { main: "./lib" },
  "@old/style/lib/index.js": `exports.first = 1; exports.loop = require("./loop").saw;
    exports.seen = []; exports.fromModule = require("dual/parts/a").default;`,
  "@old/style/lib/loop.js": `exports.saw = require(".").first;`,
  "polyfill/package.json": {},
  "polyfill/early.js":
    `exports.early = !!Object.getOwnPropertyDescriptor(globalThis, "console").get;
    exports.Kept = Date; exports.epoch = new Date(0);`,
  "polyfill/clock.js": `exports.loadedAt = Date.now();`,
  "polyfill/date.js": `exports.loadedAt = +new Date();`,
  "polyfill/reads.js": `exports.text = require("fs").readFileSync(process.env.NOTE, "utf8");`,
  "polyfill/index.js": `globalThis.loads = (globalThis.loads ?? 0) + 1;`,
};

async function withPackages(source, check, options = {}) {
  const entries = Object.entries(INSTALLED).map(([path, text]) => [
    `a b/node_modules/${path}`,
    typeof text === "string" ? text : JSON.stringify(text),
  ]);
  using space = scratch(Object.fromEntries(entries));
  const dependencies = ["dual@1.0.0", "@old/style@^1", "polyfill"];
  await using tool = await load("typescript", source, {
    packages: `${space.project}/a b`,
    dependencies,
    ...options,
  });
  await check(tool);
}

Deno.test("packages resolve as in Node", () =>
  withPackages(
    `import { kind } from "npm:dual@1";
    import a from "dual/parts/a";
    import { fromModule, loop } from "@old/style";
    export const main = () => [kind, require("dual").kind, a, loop, fromModule];`,
    async (tool) =>
      assert.deepEqual(await tool.result(), ["module,function,2.0.0", "common", true, 1, true]),
  ));

Deno.test("state inside a package starts anew", async () => {
  const source = `import { add } from "dual"; import old from "@old/style";
    export const main = () => [add(), old.seen.push(1), globalThis.loads ?? 1];`;
  for (const more of ["", `import "polyfill";`]) {
    await withPackages(more + source, async (tool) => {
      for (let i = 0; i < 6; i++) assert.deepEqual(await tool.result(), [1, 1, 1]);
    });
  }
});

Deno.test("only what is declared and exported can be imported", () =>
  withPackages(
    `export const main = async ({ name }) => (await import(name)).fail();`,
    async (tool) => {
      const fault = async (name) => (await tool.call({ name })).fault;
      assert.match((await fault("inner")).message, /Add "inner" to the tool's "dependencies"/);
      assert.deepEqual((await fault("inner")).remedies, [
        {
          action: "add_dependency",
          dependencies: ["dual@1.0.0", "@old/style@^1", "polyfill", "inner"],
        },
      ]);
      assert.match((await fault("dual/parts/secret")).message, /no installed package exports it/);
      assert.match((await fault("polyfill/native.node")).message, /must be built for this system/);
      assert.match((await fault("dual")).traceback, /node_modules\/dual\/module.js:6[^]*tool.ts:1/);
    },
  ));

Deno.test("a package runs ahead of the call only if it reaches nothing outside", async () => {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 500));
  const early = `import { early, Kept, epoch } from "polyfill/early.js";
    export const main = () => early && Kept === Date && epoch.constructor === Date && Date.now();`;
  await withPackages(early, (tool) => until(() => pause().then(() => tool.result())));

  for (const file of ["clock.js", "date.js"]) {
    const timed =
      `import { loadedAt } from "polyfill/${file}"; export const main = () => loadedAt;`;
    await withPackages(timed, async (tool) => {
      await tool.result();
      await pause();
      const calledAt = Date.now();
      assert.ok(await tool.result() >= calledAt, file);
    });
  }

  using space = scratch({ note: "" });
  const note = `${space.project}/note`;
  const late = `import { text } from "polyfill/reads.js"; export const main = () => text;`;
  await withPackages(late, async (tool) => {
    for (const text of ["a", "b", "c"]) {
      Deno.writeTextFileSync(note, text);
      assert.equal(await tool.result(), text);
      await pause();
    }
  }, { access: { read: [note], env: { NOTE: note } } });
});
