import assert from "node:assert/strict";
import { withRemedies } from "../../lib/mcp/remedies.ts";
import { describeFault } from "../../lib/workers/outcome.ts";
import { open, YES } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

const js = (body) =>
  `import cp from "node:child_process"; import fs from "node:fs"; import os from "node:os";
  export function main() { return ${body}; }`;
const python = (body) => `import glob, os, subprocess\ndef main(): return ${body}`;
const ruby = (body) => `def main\n  ${body}\nend`;

/** Each source works once the advice has been followed, which asks for these in turn. */
const FIRST_ATTEMPTS = {
  javascript: [
    [js(`cp.execSync("git ls-files -o data").toString()`), ["run sh", "read ."]],
  ],
  python: [
    [python(`subprocess.check_output(["git", "ls-files", "-o"], text=True)`), ["read ."]],
    [python(`subprocess.check_output(["ls", "data"], text=True)`), ["read data"]],
    [python(`glob.glob("data/*.csv")`), ["read data"]],
    [python(`list(os.walk("data"))`), ["read data"]],
  ],
  ruby: [
    [ruby("`git ls-files -o`"), ["read ."]],
    [ruby(`Dir.glob("data/*.csv")`), ["read data"]],
    [ruby(`Dir["*.csv", base: "data"]`), ["read data"]],
    [ruby(`ENV.fetch("TOKEN") && "a.csv"`), ["env TOKEN"]],
  ],
  bash: [
    ["git ls-files -o", ["read ."]],
    ["ls data/*.csv", ["read data"]],
    ["find data | sort", ["read data"]],
    ["set -u; : $TOKEN; echo a.csv", ["env TOKEN"]],
    [': "${TOKEN:?is needed}"; echo a.csv', ["env TOKEN"]],
  ],
};

async function said(kiln, name) {
  const outcome = await kiln.call(name, {}, {});
  const { remedies } = outcome.fault ?? outcome;
  return withRemedies(outcome.fault ? describeFault(outcome) : outcome.logs, remedies);
}

for (const [language, attempts] of Object.entries(FIRST_ATTEMPTS)) {
  Deno.test(`${language}: following the advice makes a first attempt work`, {
    ignore: lacksLanguage(language),
  }, async () => {
    using space = scratch({ "data/a.csv": "a" });
    await new Deno.Command("git", { args: ["init", "-q", space.project] }).output();
    await using kiln = open(space);
    await kiln.secrets.set("TOKEN", "t0ken-value");
    for (const [index, [source, expected]] of attempts.entries()) {
      const name = `t${index}`;
      await kiln.grant({ name, language, source });
      for (const step of expected) {
        const text = await said(kiln, name);
        const [, kind, scope, edit] =
          /no "(\w+)" permission for "(.*?)"\.[^]*edit_tool with (.*)/.exec(text) ??
            [];
        assert.equal(`${kind} ${scope}`, step, `${source}\n${text}`);
        await kiln.edit(JSON.parse(edit), YES);
      }
      assert.equal(await said(kiln, name), "", source);
      assert.match(JSON.stringify(await kiln.result(name)), /a\.csv/, source);
    }
  });
}

Deno.test("a failure says which declared secret has no value, until it has one", async () => {
  using space = scratch();
  await using kiln = open(space);
  const source = js("process.env.KILN_TEST_KEY.nope.length");
  const permissions = { env: ["KILN_TEST_KEY"] };
  await kiln.grant({ name: "t", language: "javascript", source, permissions });
  assert.match(await said(kiln, "t"), /has no value[^]* secret set KILN_TEST_KEY --project-dir/);
  await kiln.secrets.set("KILN_TEST_KEY", "t0ken-value");
  assert.match(await said(kiln, "t"), /^TypeError(?![^]*has no value)/);
});

Deno.test("a failure says where ~ and the temp folder are", async () => {
  using space = scratch();
  await using kiln = open(space);
  const language = "javascript";
  await kiln.grant({ name: "home", language, source: js(`fs.readFileSync(os.homedir() + "/a")`) });
  assert.match(await said(kiln, "home"), /~ is the tool's empty temp folder/);
  const path = `/tmp/toolkiln-test-${crypto.randomUUID()}`;
  await kiln.grant({ name: "temp", language, source: js(`fs.writeFileSync("${path}", "")`) });
  assert.match(await said(kiln, "temp"), /needs no permission in the tool's own temp folder/);
});

Deno.test("a signature or import from another language works, or the error gives the right one", {
  ignore: lacksLanguage("python"),
}, async () => {
  using space = scratch();
  await using kiln = open(space);
  const input_schema = { type: "object", properties: { a: {}, b: {} } };
  const add = (language, source) => kiln.grant({ name: "t", language, source, input_schema });
  await assert.rejects(add("python", "def main(args, context): pass"), /gets no `context`/);
  await assert.rejects(
    kiln.add({ name: "t", description: "d", source: "def main(a: int, ctx): pass" }),
    /gets no `ctx`/,
  );
  const positional = [
    ["javascript", "function main(a, b) { return a + b; }", 3],
    ["javascript", "const main = (a) => a + 1", 2],
    ["javascript", "const main = (a) => `n=${a}`", "n=1"],
    ["typescript", "const main = (a: number, ctx) => a", 1],
  ];
  for (const [index, [language, source, result]] of positional.entries()) {
    await kiln.grant({ name: `p${index}`, language, source, input_schema });
    assert.equal(await kiln.result(`p${index}`, { a: 1, b: 2 }), result, source);
  }
  await kiln.grant({
    name: "whole",
    language: "javascript",
    source: "function main(a) { a = a.a; return a + 1; }",
    input_schema,
  });
  assert.equal(await kiln.result("whole", { a: 1 }), 2);
  await assert.rejects(
    add("javascript", `import "toolkiln"; import "zod"; import "yaml"; function main() {}`),
    /has context\.progress.*\n.*Add "zod".*\n.*Add "yaml"/,
  );
  await add("python", "def main(a, b): progress(a, b)");
  await assert.rejects(kiln.result("t", { a: 1, b: 2 }), /Add `from toolkiln import progress`/);
});
