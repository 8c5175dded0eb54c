import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { tool } from "../../support/entries.ts";
import { scratch } from "../../support/scratch.ts";
import { connect } from "../../support/server.ts";
import { until } from "../../support/until.ts";
import { eachLanguage } from "./languages.ts";
import { processesIn, scratchIn } from "./leftovers.ts";

/* Inputs that break servers of this kind, where it takes a whole server to show the answer. */

const SLEEPS = {
  javascript: "export const main = () => new Promise((go) => setTimeout(go, 35_000, 1));",
  python: "import time\ndef main(): return time.sleep(35) or 1",
  ruby: "def main() sleep 35; 1 end",
  bash: "sleep 35; echo 1",
};

const MARKS_AS_IT_LOADS = {
  javascript: 'Deno.writeTextFileSync("out/ran", "");\nexport const main = () => 1;',
  python: 'open("out/ran", "w").close()\ndef main(n): return 1',
  ruby: 'File.write("out/ran", "")\ndef main(n:) 1 end',
  bash: ": >out/ran\nmain() { echo 1; }",
};

/** Code that a search for dangerous words would refuse. */
const EVALUATES = {
  javascript: 'export const main = () =>\n  eval(/1/.exec("a1")[0]);\n',
  typescript: 'export const main = (): number =>\n  eval(/1/.exec("a1")![0]);\n',
  python: 'import ast\ndef main():\n    return ast.literal_eval("1")\n',
  ruby: 'def main\n  eval("1")\nend\n',
  bash: 'main() {\n  eval "echo 1"\n}\n',
};
const EXTENSIONS = { javascript: "JS", typescript: "TS", python: "PY", ruby: "RB", bash: "SH" };

/** Leaves a scratch file, reports progress and never ends. */
const SPINS = {
  javascript: `export async function main(args, context) {
    Deno.makeTempFileSync();
    context.progress(1);
    await new Promise((go) => setTimeout(go, 50));
    for (;;);
  }`,
  python: `import tempfile, toolkiln
def main():
    tempfile.mkstemp()
    toolkiln.progress(1)
    while True: pass`,
  ruby: `def main() File.write("#{ENV['TMPDIR']}/a", ""); progress(1); loop {} end`,
  bash: ': >"$TMPDIR/a"; progress 1; while :; do :; done',
};

const ROWS = {
  async "invalid arguments run no code, not even at module level"(t) {
    using space = scratch();
    await using kiln = await connect(space, { flags: ["--allow-write=out"] });
    const input_schema = { type: "object", properties: { n: { type: "integer" } } };
    const ran = join(space.project, "out/ran");
    await eachLanguage(t, MARKS_AS_IT_LOADS, async (entry) => {
      await kiln.add({ ...entry, input_schema, permissions: { write: ["out"] } });
      assert.match(await kiln.error(entry.name, { n: "x" }), /must be an integer/);
      assert.ok(!existsSync(ran));
      assert.equal(await kiln.result(entry.name, { n: 1 }), 1);
      await kiln.reply("remove_tool", { name: entry.name });
      Deno.removeSync(ran);
    });
  },

  async "a file with CRLF that uses eval runs, in a project with an awkward path"(t) {
    const folder = "my été, v2 'a' $b";
    using space = scratch({ [`${folder}/.git/HEAD`]: "" });
    const cwd = join(space.project, folder);
    await using kiln = await connect(space, { cwd, flags: ["--allow-read=."] });
    await eachLanguage(t, EVALUATES, async ({ source, ...entry }) => {
      const source_path = `mes outils, é/TOOL.${EXTENSIONS[entry.language]}`;
      space.write(join(folder, source_path), source.replaceAll("\n", "\r\n"));
      await kiln.add({ ...entry, source_path });
      assert.equal(await kiln.result(entry.name), 1);
    });
  },

  async "a ping is answered while a pattern backtracks"() {
    using space = scratch();
    await using kiln = await connect(space);
    const properties = { s: { type: "string", pattern: "^(a+)+$" } };
    const input_schema = { type: "object", properties };
    await kiln.add(tool("match", "return 1;", { input_schema, timeout_ms: 3_000 }));
    const slow = kiln.error("match", { s: "a".repeat(60) + "!" });
    await new Promise((resolve) => setTimeout(resolve, 200));
    assert.deepEqual(await Promise.race([slow, kiln.client.result("ping")]), {});
    assert.match(await slow, /timed out after 3000 ms/);
  },
};

Deno.test({
  name: "a server that ends during a busy loop leaves no process and no scratch file",
  ignore: Deno.build.os !== "linux",
  async fn(t) {
    await eachLanguage(t, SPINS, async (entry) => {
      for (const end of [(client) => client.close(), ({ child }) => child.kill("SIGKILL")]) {
        using space = scratch();
        const temp = join(space.root, "temp");
        Deno.mkdirSync(temp);
        await using kiln = await connect(space, { env: { TMPDIR: temp } });
        await kiln.add(entry);
        const { client } = kiln;
        const params = { name: entry.name, _meta: { progressToken: 1 } };
        await client.send({ id: "busy", method: "tools/call", params });
        await until(() => client.messages.some(({ method }) => /progress/.test(method)));
        assert.notDeepEqual(scratchIn(temp), []);
        await end(client);
        await until(() => [...processesIn(space), ...scratchIn(temp)].length === 0);
      }
    });
  },
});

Deno.test("known failures", async (t) => {
  using space = scratch();
  await using kiln = await connect(space);
  // These only wait, so the other rows run meanwhile.
  const jobs = [];
  await t.step("a job of 35 s starts", (t) =>
    eachLanguage(t, SLEEPS, async (entry) => {
      await kiln.add(entry);
      jobs.push(kiln.result(entry.name).catch((error) => error));
    }));
  for (const [title, row] of Object.entries(ROWS)) await t.step(title, row);
  await t.step("the job of 35 s finishes, as its timeout_ms allows", async () => {
    assert.deepEqual(await Promise.all(jobs), jobs.map(() => 1));
  });
});
