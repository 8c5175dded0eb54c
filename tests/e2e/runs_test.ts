import assert from "node:assert/strict";
import { catalogOf, ECHO } from "../support/entries.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect, run, YES } from "../support/server.ts";

const language = "javascript";
const READS = 'export const main = () => Deno.readTextFile("data/note.txt");';

Deno.test("an agent runs code, follows the advice, and keeps what worked", async () => {
  using space = scratch({ "data/note.txt": "hello" });
  await using kiln = await connect(space, { client: "2.x", answer: YES });
  const error = await kiln.error("run_code", { language, source: READS });
  const [, advice] = /call run_code again with (.*)/.exec(error);
  assert.equal(kiln.prompts.length, 0);

  const reply = await kiln.reply("run_code", { language, source: READS, ...JSON.parse(advice) });
  assert.equal(reply.result, "hello");
  assert.match(kiln.prompts[0].message, /^Allow code that runs once to:\n- read "data/);
  assert.equal((await kiln.add({ name: "note", from_run: reply.run })).state, "ready");
  assert.equal(await kiln.result("note"), "hello");
  assert.equal(kiln.prompts.length, 1);
});

Deno.test("a run goes on in the background, calls tools, and is refused when it is wrong", async () => {
  using space = scratch(catalogOf([ECHO]));
  await using kiln = await connect(space, { flags: ["--trust-catalog"] });
  const { job, run } = await kiln.reply("run_code", {
    language,
    source: 'export const main = (args, context) => context.call("echo", args);',
    arguments: '{"a": 1}',
    permissions: { tools: ["echo"] },
    background: true,
  });
  assert.deepEqual(await kiln.reply("get_result", { id: job }), { result: { a: 1 }, run });
  const slow = { language, source: "for (;;);", timeout_ms: 200 };
  assert.match(await kiln.error("run_code", slow), /timed out.*"timeout_ms" with run_code/s);
  assert.match(await kiln.error("run_code", {}), /"source" is missing/);
  assert.match(await kiln.error("run_code", { source: "1", language: "c" }), /"language" must/);
  assert.match(await kiln.error("run_code", { source_path: "a.py" }), /not an argument/);

  await using readOnly = await connect(space, { flags: ["--read-only"] });
  await assert.rejects(readOnly.call("run_code", { source: "1" }), /read-only/);
});

Deno.test("toolkiln run takes a file with its imports, or stdin", {
  ignore: lacksLanguage("python"),
}, async () => {
  using space = scratch({
    "square.py": "from maths import times\ndef main(n): return times(n, n)",
    "maths.py": "def times(a, b): return a * b",
    "read.js": READS,
    "data/note.txt": "hello",
  });
  const printed = async (args, options) => {
    const { code, stdout, stderr } = await run(space, ["run", ...args], options);
    return code === 0 ? JSON.parse(stdout).result : stderr;
  };
  assert.equal(await printed(["square.py", '{"n": 7}']), 49);
  assert.deepEqual(await printed(["-"], { stdin: "\ufeffprint([1])\r\n" }), [1]);
  assert.match(await printed(["-"], { stdin: "const a = 1;" }), /looks like JavaScript/);
  assert.match(await printed(["read.js"]), /run it again with: --read=data/);
  assert.match(await printed(["read.js", "--read=data"]), /needs the user's approval/);
  assert.equal(await printed(["read.js", "--read=data", "--allow-read=data"]), "hello");
  assert.throws(() => Deno.statSync(`${space.project}/toolkiln.jsonc`));
});
