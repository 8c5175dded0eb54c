import assert from "node:assert/strict";
import { parseExact } from "../../lib/json/exact.ts";
import { describeFault } from "../../lib/workers/outcome.ts";
import { open } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

const JAVASCRIPT = {
  main: 'export function main({ n }) { console.log("hi"); return { n }; }',
  script: 'console.error("hi"); console.log(process.argv[2] ?? 7);',
  fails: '\nexport function main() { throw new Error("broke"); }',
  exits: 'console.log("partly"); process.exit(3);',
  syntax: "export function main( {",
  reads: 'export const main = () => Deno.readTextFile("data/note.txt");',
  traces: `export function main() {
    const path = Deno.env.get("TMPDIR") + "/trace";
    const seen = [globalThis.trace ?? false, Deno.readDirSync(Deno.env.get("TMPDIR")).some((file) => file.name === "trace")];
    globalThis.trace = true; Deno.writeTextFileSync(path, "x");
    return seen;
  }`,
};
const SOURCES = {
  python: {
    main: 'def main(n):\n  print("hi")\n  return {"n": n}',
    script: 'import sys\nprint("hi", file=sys.stderr)\nprint(sys.argv[1] if sys.argv[1:] else 7)',
    fails: '\ndef main(): raise ValueError("broke")',
    exits: 'print("partly")\nexit(3)',
    syntax: "def main(:",
    reads: 'def main(): return open("data/note.txt").read()',
    traces: `import json, os
path = os.environ["TMPDIR"] + "/trace"
print(json.dumps([hasattr(os, "trace"), os.path.exists(path)]))
os.trace = open(path, "w")`,
  },
  javascript: JAVASCRIPT,
  typescript: {
    ...JAVASCRIPT,
    main: 'export function main({ n }: { n: bigint }) { console.log("hi"); return { n }; }',
  },
  bash: {
    main: 'main() { echo hi >&2; echo "{\\"n\\": $ARG_n}"; }',
    script: 'echo hi >&2; [[ $1 == "{}" ]] && echo 7 || echo "$1"',
    fails: "\necho broke >&2; false",
    exits: "echo partly; exit 3",
    syntax: "if then",
    reads: "cat data/note.txt",
    traces: 'echo "[${trace:-false}, $([[ -e $TMPDIR/trace ]] && echo true || echo false)]"\n' +
      'export trace=true; touch "$TMPDIR/trace"',
  },
  ruby: {
    main: 'def main(n:)\n  puts "hi"\n  { n: n }\nend',
    script: 'warn "hi"\nputs ARGV.fetch(0, 7)',
    fails: '\ndef main; raise "broke"; end',
    exits: 'puts "partly"\nexit 3',
    syntax: "def main(",
    reads: 'def main; File.read("data/note.txt"); end',
    traces: `path = "#{ENV["TMPDIR"]}/trace"
p [!$trace.nil?, File.exist?(path)]
$trace = File.write(path, "x")`,
  },
};

const run = async (kiln, fields, args, context = {}) =>
  (await kiln.approveRun(fields, args, context)).execute(context);
const valueOf = (outcome) => parseExact(outcome.json ?? assert.fail(describeFault(outcome)));
const answering = (answer, asked = []) => ({
  asked,
  ask: (request) => Promise.resolve(asked.push(request) && answer),
});
const NEVER_ASKED = { ask: () => assert.fail("The user was asked.") };
const FILES = { "data/note.txt": "hello", "other/keep": "" };

for (const [language, sources] of Object.entries(SOURCES)) {
  const ignore = lacksLanguage(language);
  Deno.test(
    `${language}: a run is confined, starts clean and stores nothing`,
    { ignore },
    async () => {
      using space = scratch(FILES);
      await using kiln = open(space, { standing: { read: ["data"] } });
      const once = (name, args, fields) =>
        run(kiln, { language, source: sources[name], ...fields }, args, NEVER_ASKED);
      const failure = (name) => once(name).then(describeFault, (error) => error.message);

      const called = await once("main", { n: 2n ** 64n + 1n });
      assert.deepEqual([valueOf(called), called.logs], [{ n: 2n ** 64n + 1n }, "hi\n"]);
      const script = await once("script");
      assert.deepEqual([valueOf(script), script.logs], [7, "hi\n"]);
      assert.equal(valueOf(await once("script", { args: ["1.10"] })), "1.10");
      assert.match(await failure("fails"), /(line |:)2\b[^]*broke|broke[^]*(line |:)2\b/);
      assert.match(await failure("exits"), /status 3[^]*partly/);
      assert.match(await failure("syntax"), /syntax/i);
      for (const _ of [1, 2]) assert.deepEqual(valueOf(await once("traces")), [false, false]);

      assert.equal(valueOf(await once("reads", {}, { permissions: { read: ["data"] } })), "hello");
      assert.equal((await once("reads")).fault.remedies[0].action, "grant");
      assert.deepEqual(kiln.tools(), []);
      assert.throws(() => Deno.statSync(`${space.project}/toolkiln.jsonc`));

      const { run: id } = await once("main", { n: 1 });
      await kiln.add({ name: "kept", description: "Kept.", from_run: id });
      assert.deepEqual(await kiln.result("kept", { n: 5 }), { n: 5 });
    },
  );
}

const READER = {
  language: "javascript",
  source: JAVASCRIPT.reads,
  permissions: { read: ["data"] },
};

Deno.test("a yes is for one run and one tool, and a no is remembered", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  await assert.rejects(run(kiln, READER), ({ code, remedies: [{ command }] }) => {
    assert.match(command, / allow --allow-read=data /);
    return code === "not_allowed";
  });
  const user = answering("approved");
  await run(kiln, READER, {}, user);
  const { run: from_run } = await run(kiln, READER, {}, user);
  assert.equal(user.asked.length, 2);

  const keep = async (name, fields) =>
    (await kiln.add({ name, description: "Kept.", from_run, ...fields })).state;
  assert.equal(await keep("wider", { permissions: { read: ["data", "other"] } }), "pending");
  assert.equal(await keep("personal", { personal: true }), "pending");
  assert.equal(await keep("first"), "ready");
  assert.equal(await kiln.result("first"), "hello");
  assert.equal(await keep("second"), "pending");
  await assert.rejects(keep("both", { source: "1" }), /not both/);
  await assert.rejects(keep("lost", { from_run: "run-0" }), /No run has that ID/);

  const refusing = answering("declined");
  for (const _ of [1, 2]) await assert.rejects(run(kiln, READER, {}, refusing), /declined/);
  assert.equal(refusing.asked.length, 1);
});

Deno.test("always covers later runs, until it is revoked, which ends one that is running", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  await run(kiln, READER, {}, answering("always"));
  assert.equal(valueOf(await run(kiln, READER, {}, NEVER_ASKED)), "hello");
  const source = "export const main = (_, { progress }) => new Promise(() => progress(1));";
  const context = { onProgress: () => kiln.revokeProject() };
  assert.equal((await run(kiln, { ...READER, source }, {}, context)).fault.type, "Revoked");
  await assert.rejects(run(kiln, READER), { code: "not_allowed" });
  assert.equal(valueOf(await run(kiln, READER, {}, answering("approved"))), "hello");
});

Deno.test("a run with a secret shows its code, masks the value, and passes on only that code", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.secrets.set("API_KEY", "sk-9fJ2kQ7xW1mZ4pL8vB3nR6tY");
  const source = 'export const main = () => Deno.env.get("API_KEY"), other = main;';
  const fields = { language: "javascript", source, permissions: { env: ["API_KEY"] } };
  const user = answering("always");
  const outcome = await run(kiln, fields, {}, user);
  assert.equal(valueOf(outcome), "[masked API_KEY]");
  assert.equal(user.asked[0].entry.source, source);
  assert.deepEqual(kiln.allowed(), []);
  const keep = async (name, fields) =>
    (await kiln.add({ name, description: "Kept.", from_run: outcome.run, ...fields })).state;
  assert.equal(await keep("changed", { entry_point: "other" }), "pending");
  assert.equal(await keep("same"), "ready");
});

Deno.test("a run's writes are waited for, also when the run before it used the same module", async () => {
  using space = scratch(FILES);
  await using kiln = open(space, { standing: { write: ["other"] } });
  const source = `import fs from "node:fs";
    export function main({ n }) {
      fs.readdir("other", () => fs.writeFile("other/" + n, "x".repeat(5e6), () => {}));
    }`;
  for (const n of [1, 2, 3]) {
    const fields = { language: "javascript", source, permissions: { write: ["other"] } };
    valueOf(await run(kiln, fields, { n }));
    assert.equal(Deno.statSync(`${space.project}/other/${n}`).size, 5e6);
  }
});

Deno.test("a parameter gets all the arguments only if it is plainly for them", {
  ignore: lacksLanguage("python") || lacksLanguage("ruby"),
}, async () => {
  using space = scratch();
  await using kiln = open(space);
  const cases = [
    ["python", "def main(args): return args", { n: 1 }, { n: 1 }],
    ["python", "def main(data: dict[str, int]): return data", {}, {}],
    ["python", "def main(n): return n", { m: 1 }, "TypeError"],
    ["python", "def main(n): return n", {}, "TypeError"],
    ["ruby", "def main(args); args; end", {}, {}],
    ["ruby", "def main(n); n; end", {}, "ArgumentError"],
    ["javascript", "export function main(a, b) { return a - b; }", { b: 1, a: 3 }, 2],
    ["javascript", "const top = this; export const main = () => top === undefined;", {}, true],
    ["typescript", "export type N = 1\nconst n: N = 1\nexport const main = () => n", {}, 1],
    ["javascript", "export const main = () => { loose = 1; };", {}, "ReferenceError"],
    ["javascript", "const n = await 2; export const main = () => n;", {}, 2],
  ];
  for (const [language, source, args, expected] of cases) {
    const outcome = await run(kiln, { language, source }, args);
    assert.deepEqual(outcome.fault?.type ?? valueOf(outcome), expected, source);
  }
});
