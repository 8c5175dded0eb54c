import assert from "node:assert/strict";
import { catalogOf, ECHO, tool } from "../../support/entries.ts";
import { scratch } from "../../support/scratch.ts";
import { connect } from "../../support/server.ts";
import { eachLanguage } from "./languages.ts";

const MIB = 1024 * 1024;

/** A server that dies, and so fails its test, if its heap passes 1 GiB. */
const capped = (space, flags) =>
  connect(space, { flags, env: { DENO_V8_FLAGS: "--max-old-space-size=1024" } });

const nested = (levels) => levels === 0 ? 1 : { a: nested(levels - 1) };

const ECHOES = {
  javascript: "export const main = (args) => args;",
  python: "def main(args): return args",
  ruby: "def main(**args) args end",
  bash: 'printf %s "$1"',
};

/** Prints `lines` lines of ten bytes, and returns a text of `size` letters. */
const MAKES = {
  javascript: `export function main({ lines = 0, size = 1 }) {
    if (lines) console.log("first....\\n" + "middle...\\n".repeat(lines - 2) + "last.....");
    return "x".repeat(size);
  }`,
  python: `def main(lines=0, size=1):
    if lines: print("first....\\n" + "middle...\\n" * (lines - 2) + "last.....")
    return "x" * size`,
  ruby: `def main(lines: 0, size: 1)
    puts "first....\\n#{"middle...\\n" * (lines - 2)}last....." if lines > 0
    "x" * size
  end`,
  bash: `[[ -z $ARG_lines ]] ||
    { echo first....; yes middle... | head -n $((ARG_lines - 2)); echo last.....; } >&2
    head -c "\${ARG_size:-1}" /dev/zero | tr '\\0' x`,
};

Deno.test("a source of 10 MB runs, and a larger one is told the limit", async (t) => {
  await eachLanguage(t, ECHOES, async (entry) => {
    using space = scratch();
    await using kiln = await capped(space);
    const line = `\n${entry.language.endsWith("script") ? "//" : "##"}${"x".repeat(97)}`;
    const padded = (lines) => ({ ...entry, source: entry.source + line.repeat(lines) });
    assert.match(await kiln.error("add_tool", padded(400_000)), /within 10 MB/);
    await kiln.add(padded(99_999));
    assert.deepEqual(await kiln.result(entry.name, { n: 1 }), { n: 1 });
  });
});

Deno.test("arguments of 8 MiB and 128 levels pass, and more are told the limit", async (t) => {
  using space = scratch();
  await using kiln = await capped(space);
  await eachLanguage(t, ECHOES, async (entry) => {
    await kiln.add(entry);
    assert.deepEqual(await kiln.result(entry.name, nested(128)), nested(128));
    const largest = { a: "x".repeat(8 * MIB - 8) };
    const { content: [, { uri }] } = await kiln.call(entry.name, largest);
    const { contents: [{ text }] } = await kiln.client.result("resources/read", { uri });
    assert.ok(JSON.parse(text).a === largest.a);
  });
  for (const levels of [129, 500]) {
    assert.match(await kiln.error("javascript", nested(levels)), /128 levels/);
  }
  assert.match(await kiln.error("javascript", { a: "x".repeat(60 * MIB) }), /8 MiB/);
  assert.deepEqual(await kiln.result("javascript"), {});
});

Deno.test("a result of 64 MiB is kept, and logs are cut to 8 KB", async (t) => {
  using space = scratch();
  await using kiln = await capped(space);
  await eachLanguage(t, MAKES, async (entry) => {
    const { name } = await kiln.add({ ...entry, memory_mb: 1024 });
    const size = 64 * MIB - 2;
    const { content: [first, ...links] } = await kiln.call(name, { size });
    assert.match(first.text, /"truncated": ?true/);
    assert.equal(links.reduce((sum, link) => sum + link.size, 0), 64 * MIB);
    assert.match(await kiln.error(name, { size: 128 * MIB }), /64 MiB/);

    assert.equal((await kiln.reply(name, { lines: 799 })).logs.length, 7_990);
    const { result, logs } = await kiln.reply(name, { lines: 2_000_000 });
    assert.ok(result === "x" && logs.length <= 8_000);
    assert.match(logs, /^first[^]*last\.+\n$/);
  });
});

Deno.test("a catalog of 5,000 tools is served, and takes no more", async () => {
  const tools = Array.from({ length: 4_999 }, (_, n) => tool(`t${n}`, `return ${n};`));
  using space = scratch(catalogOf(tools));
  await using kiln = await capped(space, ["--trust-catalog"]);
  await kiln.add(ECHO);
  assert.match(await kiln.error("add_tool", tool("more", "")), /5,?000/);
  assert.equal(await kiln.result("t4998"), 4_998);

  const far = Array.from({ length: 50_000 }, (_, n) => tool(`t${n}`, `return ${n};`));
  space.write("toolkiln.jsonc", catalogOf(far)["toolkiln.jsonc"]);
  assert.match(await kiln.error("add_tool", tool("more", "")), /5,?000/);
  assert.deepEqual(await kiln.client.result("ping"), {});
});

Deno.test("a name, a description and a time limit are held to their bounds", async () => {
  using space = scratch();
  await using kiln = await capped(space);
  const name = "n".repeat(128);
  await kiln.add({ ...ECHO, name, description: "é".repeat(10_000), timeout_ms: 300_000 });
  assert.deepEqual(await kiln.result(name), {});
  const rows = [
    [{ name: "n".repeat(129) }, /128/],
    [{ name: "n".repeat(10e6) }, /128/],
    [{ description: "d".repeat(10_001) }, /10,?000/],
    [{ description: "d".repeat(10e6) }, /10,?000/],
    [{ timeout_ms: 99 }, /100/],
    [{ timeout_ms: 10n ** 30n }, /86,400,000/],
  ];
  for (const [fields, limit] of rows) {
    const text = await kiln.error("add_tool", { ...ECHO, ...fields });
    assert.match(text, limit);
    assert.ok(text.length < 2_000);
  }
});
