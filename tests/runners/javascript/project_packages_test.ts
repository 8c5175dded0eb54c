import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { connect } from "../../support/server.ts";

const PNPM = "node_modules/.pnpm/top@1/node_modules";
const FILES = {
  [`${PNPM}/top/package.json`]: `{"type": "module", "exports": "./main.js"}`,
  [`${PNPM}/top/main.js`]: `export { word } from "inner";`,
  [`${PNPM}/inner/package.json`]: "{}",
  [`${PNPM}/inner/index.js`]: `exports.word = "first";`,
  "packages/shop/package.json": "{}",
  "packages/shop/index.js": `exports.total = 7;`,
};

Deno.test(
  "the project's node_modules",
  { ignore: Deno.build.os === "windows" },
  async ({ step }) => {
    using space = scratch(FILES);
    Deno.symlinkSync(".pnpm/top@1/node_modules/top", `${space.project}/node_modules/top`);
    Deno.symlinkSync("../packages/shop", `${space.project}/node_modules/shop`);
    await using kiln = await connect(space, { flags: ["--allow-read"] });
    const tool = (name, source, read) => ({
      ...{ name, description: "A tool.", language: "javascript", source },
      permissions: { read },
    });
    const top = `import { word } from "top"; export const main = () => word;`;
    const shop = `const { total } = require("shop"); exports.main = () => total;`;

    await step("are imported as they are at each call", async () => {
      await kiln.add(tool("top", top, ["node_modules"]));
      for (const word of ["a", "b", "c", "d"]) {
        // The pause lets the next Worker get ready, which is when it might read too early.
        await new Promise((resolve) => setTimeout(resolve, 150));
        space.write(`${PNPM}/inner/index.js`, `exports.word = "${word}";`);
        assert.equal(await kiln.result("top"), word);
      }
    });

    await step("need read, and the advice names the scopes that work", async () => {
      assert.match(
        await kiln.error("add_tool", tool("a", top, [])),
        /Add "node_modules" to "read"/,
      );
      assert.match(
        await kiln.error("add_tool", tool("shop", shop, ["node_modules"])),
        /Add "node_modules" and "packages\/shop" to "read"/,
      );
      await kiln.add(tool("shop", shop, ["node_modules", "packages/shop"]));
      assert.equal(await kiln.result("shop"), 7);
    });

    await step("stay closed to a computed import that no scope covers", async () => {
      const source = `export const main = async ({ name = "" }) => (await import(name)).word;`;
      await kiln.add(tool("closed", source, []));
      assert.match(await kiln.error("closed", { name: "top" }), /Cannot import "top"/);
      await kiln.add(tool("open", source, ["node_modules"]));
      assert.equal(await kiln.result("open", { name: "top" }), "d");
      assert.match(await kiln.error("open", { name: "shop" }), /"read"[^]*packages\/shop/);
    });
  },
);
