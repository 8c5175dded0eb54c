import assert from "node:assert/strict";
import { open } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

const object = (properties) => ({ type: "object", properties });
/** As Notepad saves it. */
const saved = (value) => "\uFEFF" + JSON.stringify(value, null, 2).replaceAll("\n", "\r\n");
const diy = (name, language, fields) =>
  saved({ name, description: "Old", language, parameters: object({ n: {} }), ...fields });

const STORES = {
  "dangerzone.tools.json": saved({
    version: 1,
    tools: [{
      name: "shout",
      description: "Old",
      input_schema: object({ word: { type: "string" } }),
      source: "def main(word):\n    return word['word'].upper()\nmain({'word': ''})",
    }],
  }),
  "functions/a.json": diy("script", "python", {
    code: `import json, sys
if __name__ == "__main__":
    print(json.dumps(json.loads(sys.argv[1])["n"] + 1))`,
  }),
  "functions/b.json": diy("List_Tools", "python", {
    code: "def main(n): return n + 2",
    timeout: "90000",
  }),
  "functions/c.json": diy("third", "node", { codePath: "code/c.js", entryPoint: "third" }),
  "functions/empty.json": "",
  "functions/tsconfig.json": "{}",
  "code/c.js": "\uFEFFmodule.exports = {\r\n  third: ({ n }) => n + 3,\r\n};\r\n",
};

Deno.test("the tools of both older servers are imported pending, and run unchanged", {
  ignore: lacksLanguage("python"),
}, async () => {
  using space = scratch(STORES);
  await using kiln = open(space, { actor: "user" });
  const { imported, skipped } = await kiln.import();
  assert.deepEqual(imported.map(({ name, renamedFrom }) => [name, renamedFrom]), [
    ["shout", undefined],
    ["script", undefined],
    ["List_Tools_imported", "List_Tools"],
    ["third", undefined],
  ]);
  assert.match(skipped.map(({ from }) => from).join(), /^\S+empty.json,\S+tsconfig.json$/);
  for (const { name } of imported) {
    assert.equal(kiln.tool(name).state, "pending");
    await kiln.approve(await kiln.request(name));
  }
  assert.match(Deno.readTextFileSync(space.catalog), /"timeout_ms": 90000/);
  assert.equal(await kiln.result("shout", { word: "hi" }), "HI");
  const sums = imported.slice(1).map(({ name }) => kiln.result(name, { n: 10 }));
  assert.deepEqual(await Promise.all(sums), [11, 12, 13]);
  assert.deepEqual((await kiln.import()).imported, []);
});
