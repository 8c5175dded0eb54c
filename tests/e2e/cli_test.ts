import assert from "node:assert/strict";
import { join } from "node:path";
import { cliIn, entry, SQUARE } from "../cli/commands.ts";
import { LANGUAGES } from "../../runners/mod.ts";
import { withoutLandlock } from "../support/no_landlock.ts";
import { product } from "../support/product.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

Deno.test("cli: a file is added, called, changed, restored and removed", async () => {
  using space = scratch({ "tools/square.ts": SQUARE });
  const cli = cliIn(space);
  assert.match(await cli.ok(["add", "square.ts"], { cwd: join(space.project, "tools") }), /ready/);
  assert.equal(await cli.ok(["call", "square", '{"n": 7}']), '{"result": 49}\n');
  assert.match(await cli.ok(["list"]), /^square +ready +typescript +none +Squares a number\.$/m);
  assert.match((await cli.expect(1, ["add", "tools/square.ts"])).stderr, /already exists/);

  space.write("tools/square.ts", SQUARE.replace("n * n", "n ** 3"));
  assert.equal((await cli.json(["add", "tools/square.ts", "--replace"])).revision, 2);
  assert.equal(await cli.result(["square", "-"], { stdin: '\uFEFF{"n": 7}\r\n' }), 343);
  assert.match(await cli.ok(["history", "square", "--limit=1"]), /^-.*n \* n;\n\+.*n \*\* 3;/m);
  assert.equal((await cli.json(["show", "square", "--revision", "1"])).source, SQUARE);

  await cli.ok(["restore", "square", "1"]);
  await cli.ok(["remove", "square"]);
  assert.deepEqual(await cli.json(["list"]), { tools: [] });
  await cli.ok(["restore", "square"]);
  assert.match(await cli.ok(["show", "square"]), /ready[^]*│ {3}return n \* n;/);
  const { events } = await cli.json(["log", "square"]);
  assert.ok(events.some(({ event }) => event === "removed"));
});

Deno.test("cli: flags declare an entry, and standing flags cover it", async () => {
  using space = scratch({ "a,b/note.txt": "kept" });
  const cli = cliIn(space);
  const outside = join(space.root, "notes.js");
  Deno.writeTextFileSync(outside, 'export const peek = () => Deno.readTextFile("a,b/note.txt");');
  const flags = ["--entry-point", "peek", "--read", "a,,b", "--schema", '{"type": "object"}'];
  assert.equal((await cli.json(["add", outside, ...flags])).state, "pending");
  assert.match(await cli.ok(["list"]), /^peek +pending +javascript +read:a,b /m);
  assert.match((await cli.expect(1, ["call", "peek"])).stderr, /approve/);
  assert.equal(await cli.result(["peek", "--allow-read=a,,b"]), "kept");
  assert.match((await cli.expect(2, ["add", outside, "--watch"])).stderr, /inside the project/);
});

Deno.test("cli: call prints a result whole, and logs and errors apart from it", async () => {
  using space = scratch();
  const cli = cliIn(space);
  await cli.add(
    "echo",
    'export function main(a) { console.log("hi"); if (a.no) throw new RangeError("no"); return a; }',
  );
  const args = `{"big":1915883588174806058,"long":"${"x".repeat(300_000)}"}`;
  const { stdout, stderr } = await cli.expect(0, ["call", "echo", "-"], { stdin: args });
  assert.deepEqual([stdout, stderr], [`{"result": ${args}}\n`, "hi\n"]);
  const failed = await cli.expect(1, ["call", "echo", '{"no": true}']);
  assert.deepEqual([failed.stdout, /RangeError: no/.test(failed.stderr)], ["", true]);
  const { error, logs } = JSON.parse(
    (await cli.expect(1, ["call", "echo", '{"no": 1}', "--json"])).stdout,
  );
  assert.deepEqual([error.type, logs.trim()], ["RangeError", "hi"]);
});

Deno.test("cli: wrong usage and a broken catalog give status 2 and no stack", async () => {
  using space = scratch({ "toolkiln.jsonc": '{"version": 1,\n "tools": [}' });
  const cli = cliIn(space);
  const utf16 = new Uint8Array([0xff, 0xfe, 0x7b, 0, 0x7d, 0]);
  for (
    const [args, message, stdin] of [
      [["list"], /toolkiln\.jsonc.*2/],
      [["call", "x", "{n: 7}"], /not JSON/],
      [["call", "x", "-"], /not UTF-8/, utf16],
      [["add", "missing.py"], /Cannot read missing\.py/],
      [["--timeout", "Infinity"], /finite/],
      [["--timeout=0"], /above 0/],
      [["--http", "nowhere"], /HOST:PORT/],
      [["--allow-read=${workspaceFolder}"], /did not expand/],
      [["install", "claud-code"], /"claude-code"/],
    ]
  ) {
    const { stdout, stderr } = await cli.expect(2, args, { stdin });
    assert.match(stderr, message);
    assert.doesNotMatch(stdout + stderr, /\n\s+at /);
  }
  assert.match((await cli.expect(2, ["doctor"])).stdout, /^problem +catalog[^]*^\w+ +sandbox/m);
});

Deno.test("cli: a CI job tests a cloned catalog, and changes nothing", async () => {
  const tools = [
    entry("good", "export const main = () => 1;", { examples: [{ arguments: {}, result: 1 }] }),
    entry("bad", "export const main = () => 2;", { examples: [{ arguments: {}, result: 3 }] }),
    entry("bare", "export const main = () => 0;"),
  ];
  const catalog = JSON.stringify({ version: 1, tools });
  using space = scratch({ "toolkiln.jsonc": catalog });
  const cli = cliIn(space);
  const ci = ["--trust-catalog", "--read-only"];
  assert.match((await cli.expect(1, ["test", "good"])).stdout, /--trust-catalog/);
  assert.match(await cli.ok(["test", "good", ...ci]), /^1 passed, 0 failed$/m);
  const { stdout } = await cli.expect(1, ["test", ...ci]);
  assert.match(stdout, /FAIL +bad[^]*1 passed, 1 failed; 1 tool without examples/);
  assert.match((await cli.expect(1, ["remove", "bad", ...ci])).stderr, /--read-only/);
  assert.equal(Deno.readTextFileSync(space.catalog), catalog);
});

Deno.test("cli: a secret comes from stdin, never from the command line", async () => {
  using space = scratch();
  const cli = cliIn(space);
  for (const words of [["KEY", "canary"], ["KEY=canary"]]) {
    assert.doesNotMatch((await cli.expect(2, ["secret", "set", ...words])).stderr, /canary/);
  }
  await cli.ok(["secret", "set", "KEY"], { stdin: "twelve chars\r\n" });
  assert.equal(await cli.ok(["secret", "list"]), "KEY\n");
  await cli.add("size", "export const main = () => process.env.KEY.length;", {
    permissions: { env: ["KEY"] },
  });
  assert.equal(await cli.result(["size", "--allow-env=KEY"]), 12);
  await cli.ok(["secret", "remove", "KEY"]);
  assert.deepEqual(await cli.json(["secret", "list"]), { secrets: [] });
});

Deno.test("cli: doctor gives each finding its remedy", { ignore: lacks("python3") }, async () => {
  const old = {
    name: "old",
    description: "Old.",
    input_schema: { type: "object" },
    source: "def main(arguments): return 1",
  };
  using space = scratch({ "dangerzone.tools.json": JSON.stringify({ version: 1, tools: [old] }) });
  const cli = cliIn(space);
  assert.match(await cli.ok(["doctor"]), /^ok +python +3\.[^]*^note +import[^]*0 problems/m);
  assert.match(await cli.ok(["import"]), /Imported old[^]*approve .*--all/);
  assert.match(await cli.ok(["list", "--no-persist"]), /--no-persist reads no catalog/);
  const { stdout } = await cli.expect(1, ["doctor", "--json", "--python", "/no/such/python"]);
  const found = Object.fromEntries(JSON.parse(stdout).findings.map((one) => [one.subject, one]));
  assert.equal(found.python.status, "problem");
  assert.match(found.pending.remedy, /approve old --project-dir /);
});

const lacksRuntimes = Deno.build.os !== "linux" || ["python3", "ruby", "bash"].some(lacks);
Deno.test("cli: doctor runs a tool in each language", { ignore: lacksRuntimes }, async () => {
  using space = scratch();
  const cli = cliIn(space);
  const { findings } = await cli.json(["doctor", "--read-only"]);
  const ran = findings.filter(({ detail }) => detail.endsWith("a tool ran"));
  assert.deepEqual(ran.map(({ subject }) => subject), [...LANGUAGES]);
  assert.deepEqual([...Deno.readDirSync(space.project)].map(({ name }) => name), [".git"]);
  assert.deepEqual(await cli.json(["log"]), { events: [] });
  await cli.expect(2, ["history", "doctor"]);

  // Without Landlock, Python is found but no confined Python tool can run.
  const { command, ...options } = withoutLandlock(product(space, ["doctor"]));
  const { code, stdout } = await new Deno.Command(command, { ...options, clearEnv: true }).output();
  assert.equal(code, 1);
  assert.match(
    new TextDecoder().decode(stdout),
    /^problem +python[^]*--python PATH\.\nok +typescript/m,
  );
});

Deno.test("cli: help, version and completions", { ignore: lacks("bash") }, async () => {
  using space = scratch();
  const cli = cliIn(space);
  assert.match(await cli.ok(["--help"]), /Commands:[^]*--allow-net\[=HOSTS\][^]*Examples:/);
  assert.match(await cli.ok(["add", "-h"]), /Usage: toolkiln add FILE[^]*--watch/);
  assert.match(await cli.ok(["--version"]), /^toolkiln \d+\.\d+\.\d+\n$/);
  const script = await cli.ok(["completions", "bash"]) +
    'COMP_WORDS=(toolkiln install cl) COMP_CWORD=2; _toolkiln; echo "${COMPREPLY[@]}"';
  const { stdout } = await new Deno.Command("bash", { args: ["-c", script] }).output();
  assert.equal(new TextDecoder().decode(stdout), "claude-code claude-desktop\n");
});
