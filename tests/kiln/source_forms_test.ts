import assert from "node:assert/strict";
import { tool } from "../support/entries.ts";
import { open } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

const ONE = {
  python: "def main(): return 1",
  javascript: "export const main = () => 1;",
  ruby: "def main() 1 end",
  bash: "echo 1",
};

for (const [language, code] of Object.entries(ONE)) {
  Deno.test(`${language}: a source in a Markdown fence works, or the error names the fence`, {
    ignore: lacksLanguage(language),
  }, async () => {
    const fenced = `\`\`\`${language}\r\n${code}\r\n\`\`\`\r\n`;
    using space = scratch();
    await using kiln = open(space);
    await kiln.grant({ name: "t", source: fenced });
    assert.equal(kiln.tool("t").entry.language, language);
    assert.equal(await kiln.result("t"), 1);
    for (const source of [`${fenced}That is all.`, `Here it is:\n\n${fenced}`]) {
      await assert.rejects(kiln.edit({ name: "t", source }), /fence/);
    }
  });
}

Deno.test("a fence within a program is the program's own", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add(tool("t", "/*\n```js\nexample\n```\n*/\nreturn 1;"));
  assert.equal(await kiln.result("t"), 1);
});

Deno.test("a call says when it ran a stale copy of a file, and how to follow the file", async () => {
  const main = `import { n } from "./n.js";\nexport const main = () => n;\n`;
  using space = scratch({ "t/a.js": main, "t/n.js": "export const n = 1;\n" });
  await using kiln = open(space, { standing: { read: true } });
  await kiln.grant({ name: "t", language: "javascript", source_path: "t/a.js" });
  space.write("t/n.js", "export const n = 1;\r\n");
  assert.deepEqual(await kiln.call("t", {}), { json: "1", logs: "" });

  space.write("t/n.js", "export const n = 22;\n");
  const { json, logs, remedies } = await kiln.call("t", {});
  assert.equal(json, "1");
  assert.match(logs, /copy of t\/n\.js.*stale/);
  assert.deepEqual(remedies, [{ action: "follow_file", tool: "t", path: "t/a.js" }]);
  await kiln.edit({ name: "t", source_path: remedies[0].path });
  assert.deepEqual(await kiln.call("t", {}), { json: "22", logs: "" });
});

Deno.test("an edit of the description alone runs no example", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add(tool("t", "return 1;", { examples: [{ arguments: {}, result: 1 }] }));
  const runs = () => kiln.log().filter(({ event }) => event === "called").length;
  const edited = await kiln.edit({ name: "t", description: "Reworded" });
  assert.deepEqual([edited.revision, edited.examples, runs()], [2, undefined, 1]);
  await kiln.edit({ name: "t", timeout_ms: 20_000 });
  assert.equal(runs(), 2);
});
