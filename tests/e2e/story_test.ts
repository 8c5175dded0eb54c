import assert from "node:assert/strict";
import { lacksClient } from "../support/python_link.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect } from "../support/server.ts";
import { until } from "../support/until.ts";

const SOURCES = {
  typescript: {
    power: "export function main({ n }: { n: number }): number {\n  return n ** 2;\n}\n",
    peek: 'export function main(_: {}) {\n  return Deno.readTextFileSync("canary.txt");\n}\n',
  },
  python: {
    power: "def main(n: int) -> int:\n    return n ** 2\n",
    peek: 'def main():\n    return open("canary.txt").read()\n',
  },
  javascript: {
    power: "export function main({ n }) {\n  return n ** 2;\n}\n",
    peek:
      'import fs from "node:fs";\nexport const main = () => fs.readFileSync("canary.txt", "utf8");\n',
  },
  ruby: {
    power: "def main(n:)\n  n ** 2\nend\n",
    peek: 'def main\n  File.read("canary.txt")\nend\n',
  },
  bash: { power: "echo $((ARG_n ** 2))\n", peek: "cat canary.txt\n" },
};

/** The schemas of these languages are inferred from their types. The others are given one. */
const TYPED = ["typescript", "python"];
const TAKES_N = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
const TAKES_NOTHING = { type: "object", properties: {} };

/** One client tries every language, and the others try the typed ones. */
const LANGUAGES_OF = { "2.x": Object.keys(SOURCES), "1.x": TYPED, python: TYPED };

for (const [client, languages] of Object.entries(LANGUAGES_OF)) {
  for (const language of languages) {
    const entry = (name, input_schema) => (
      {
        name,
        language,
        source: SOURCES[language][name],
        ...!TYPED.includes(language) && { input_schema },
      }
    );
    const ignore = lacksClient(client) || lacksLanguage(language);
    Deno.test(
      `${client}: an agent adds, calls, fixes and keeps a ${language} tool`,
      { ignore },
      async () => {
        using space = scratch({ "canary.txt": "not for tools" });
        {
          await using kiln = await connect(space, { client });
          const { usage, ...added } = await kiln.add(entry("power", TAKES_N));
          assert.partialDeepStrictEqual(added, { status: "added", state: "ready", revision: 1 });
          assert.match(usage, /call_tool/);
          await until(() => kiln.changes === 1);
          const listed = (await kiln.tools()).find(({ name }) => name === "power");
          assert.deepEqual(listed.inputSchema.required, ["n"]);
          assert.deepEqual((await kiln.call("power", { n: 7 })).structuredContent, { result: 49 });

          const edits = [{ old: "** 2", new: "** 3" }];
          assert.equal((await kiln.reply("edit_tool", { name: "power", edits })).revision, 2);
          assert.equal(await kiln.result("call_tool", { name: "power", arguments: { n: 7 } }), 343);

          await kiln.add(entry("peek", TAKES_NOTHING));
          const refusal = await kiln.error("peek");
          assert.match(refusal, /edit_tool.*"read".*canary\.txt/s);
          assert.doesNotMatch(refusal, /not for tools/);
          await assert.rejects(kiln.call("pwer"), { code: -32602, message: /"power"/ });
        }
        await using restarted = await connect(space, { client });
        assert.equal(await restarted.result("power", { n: 7 }), 343);
      },
    );
  }
}
