import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";
import { scratch } from "../../support/scratch.ts";

Deno.test("a call waits for its writes, but not for a timer or an idle socket", async () => {
  using space = scratch({ "out/f": "" });
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  const source = `export async function main({ text, node }) {
    setInterval(() => {}, 1);
    (await Deno.connect({ hostname: "127.0.0.1", port: ${port} })).read(new Uint8Array(1)).catch(() => {});
    if (node) require("fs").createWriteStream("out/f").end(text);
    else Deno.remove("out/f").then(() => crypto.subtle.digest("SHA-256", new Uint8Array(5e6)))
      .then(() => Deno.writeTextFile("out/f", text));
  }`;
  const access = { write: [`${space.project}/out`], net: [`127.0.0.1:${port}`] };
  for (const keepAlive of [false, true]) {
    await using tool = await load("javascript", source, { cwd: space.project, access, keepAlive });
    for (let i = 0; i < 4; i++) {
      const text = `${i}`.repeat(500_000);
      await tool.result({ text, node: i % 2 });
      assert.ok(Deno.readTextFileSync(`${space.project}/out/f`) === text);
    }
  }
});

Deno.test("a glob needs only the folder that it names", async () => {
  using space = scratch({
    "data/a.txt": "",
    "data/b.md": "",
    "data/sub/c.txt": "",
    "other/d.txt": "",
  });
  const source = `import fs, { globSync } from "node:fs";
    import { glob } from "node:fs/promises";
    export const main = async ({ pattern, options }) => [
      globSync(pattern, options),
      await Array.fromAsync(glob(pattern, options)),
      await new Promise((resolve) => fs.glob(pattern, options, (_, found) => resolve(found))),
    ].map((found) => found.sort());`;
  const access = { read: [`${space.project}/data`] };
  await using tool = await load("javascript", source, { cwd: space.project, access });
  for (
    const [pattern, options, found] of [
      ["data/*.txt", {}, ["data/a.txt"]],
      [["./data/**/*.txt", "data/a.*"], {}, ["data/a.txt", "data/sub/c.txt"]],
      ["data/**/*.txt", { exclude: ["data/sub/**"] }, ["data/a.txt"]],
      [`${space.project}/data/*.md`, {}, [`${space.project}/data/b.md`]],
      ["*.md", { cwd: "data" }, ["b.md"]],
    ]
  ) assert.deepEqual(await tool.result({ pattern, options }), [found, found, found]);
  const { fault } = await tool.call({ pattern: "other/*.txt" });
  assert.deepEqual(fault.refusal, { permission: "read", value: `${space.project}/other` });
});
