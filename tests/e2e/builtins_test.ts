import assert from "node:assert/strict";
import { catalogOf, ECHO, tool } from "../support/entries.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect } from "../support/server.ts";
import { until } from "../support/until.ts";

const LOOKING = ["list_tools", "view_source", "call_tool", "get_result", "stop_job"];
const BUILTINS = [
  "add_tool",
  "edit_tool",
  "remove_tool",
  "restore_tool",
  "run_code",
  ...LOOKING,
  "undo_changes",
];
const names = (tools) => tools.map(({ name }) => name);
const bytes = (text) => new TextEncoder().encode(text).length;
const instructions = (kiln) => kiln.client.messages[0].result.instructions;

Deno.test("the built-ins fit their budget, and advertise one spelling", async () => {
  using space = scratch({ "dangerzone.tools.json": "{}" });
  await using kiln = await connect(space);
  const tools = await kiln.tools();
  assert.deepEqual(names(tools), BUILTINS);
  assert.ok(bytes(JSON.stringify(tools)) <= 10_000, `${bytes(JSON.stringify(tools))} bytes`);
  for (const text of [instructions(kiln), ...tools.map(({ description }) => description)]) {
    assert.ok(bytes(text) < 2000, text);
  }
  assert.match(instructions(kiln), /toolkiln import/);
  assert.doesNotMatch(JSON.stringify(tools), /"(code|codePath|parameters|entryPoint|returns)"/);
  const looking = tools.filter(({ annotations }) => annotations.readOnlyHint);
  assert.deepEqual(names(looking), ["list_tools", "view_source", "get_result"]);
});

Deno.test("outside a project the instructions say so", async () => {
  using space = scratch();
  await using kiln = await connect(space, { cwd: space.home, flags: ["--no-persist"] });
  assert.match(instructions(kiln), /personal catalog.*relative paths.*Nothing is saved/s);
  assert.ok(bytes(instructions(kiln)) < 2000);
});

const SCHEMA = { type: "object", properties: { city: { type: "string" } } };
/** Each follows add_tool's description to the letter. */
const BY_THE_MANUAL = {
  python: `from toolkiln import progress, call, image
def main(city: str, days: int = 3):
    progress(1, 2, "half")
    return image(call("echo", {"city": city})["city"].encode(), "image/png")`,
  typescript: `export async function main({ city }: { city: string }, context) {
  context.progress(1, 2, "half");
  const echoed = await context.call("echo", { city });
  return context.image(new TextEncoder().encode(echoed.city), "image/png");
}`,
  ruby: `def main(city:, days: 3)
  progress(1, 2, "half")
  File.write("#{ENV["TMPDIR"]}/picture", call("echo", { city: city })["city"])
  image("#{ENV["TMPDIR"]}/picture", "image/png")
end`,
  bash: `progress 1 2 half
[[ $(call echo "$1") == *Oslo* ]]
printf %s "$ARG_city" > "$TMPDIR/picture"
image "$TMPDIR/picture" image/png`,
};

for (const [language, source] of Object.entries(BY_THE_MANUAL)) {
  const ignore = lacksLanguage(language);
  Deno.test(`a ${language} tool written from the description works`, { ignore }, async () => {
    using space = scratch();
    const answer = { action: "accept", content: { approve: true } };
    await using kiln = await connect(space, { answer });
    await kiln.add(ECHO);
    const schema = ["ruby", "bash"].includes(language) && { input_schema: SCHEMA };
    await kiln.add({ name: "t", language, source, permissions: { tools: ["echo"] }, ...schema });
    const params = { name: "t", arguments: { city: "Oslo" }, _meta: { progressToken: "p" } };
    assert.deepEqual(await kiln.client.result("tools/call", params), {
      content: [{ type: "image", data: btoa("Oslo"), mimeType: "image/png" }],
    });
    const progress = kiln.client.messages.find(({ method }) => method === "notifications/progress");
    assert.deepEqual(progress.params, {
      progressToken: "p",
      progress: 1,
      total: 2,
      message: "half",
    });
  });
}

Deno.test("each change is announced once, before its reply; a refused one never", async () => {
  using space = scratch();
  await using kiln = await connect(space);
  const steps = [
    ["add_tool", ECHO, { status: "added", revision: 1 }],
    ["edit_tool", { name: "echo", description: "Anew." }, { status: "edited", revision: 2 }],
    ["restore_tool", { name: "echo", revision: "1" }, { status: "restored", revision: 3 }],
    ["remove_tool", { name: "echo" }, { name: "echo", status: "removed" }],
    ["restore_tool", { name: "echo" }, { status: "restored", state: "ready" }],
  ];
  for (const [name, args, expected] of steps) {
    const from = kiln.client.messages.length;
    const { content, structuredContent } = await kiln.call(name, args);
    assert.partialDeepStrictEqual(structuredContent, expected);
    assert.deepEqual(JSON.parse(content[0].text), structuredContent);
    const methods = kiln.client.messages.slice(from).map(({ method }) => method);
    assert.deepEqual(methods, ["notifications/tools/list_changed", undefined]);
  }
  await kiln.error("add_tool", ECHO);
  await kiln.error("edit_tool", { name: "echo", source: "export function main( {" });
  await kiln.error("remove_tool", { name: "nothing" });
  assert.equal(kiln.changes, steps.length);
});

Deno.test("the other spelling, and values sent as strings, are understood", async () => {
  using space = scratch();
  await using kiln = await connect(space);
  const code = "function main({ n }) { return n + 1; }";
  const parameters = JSON.stringify({ type: "object", properties: { n: { type: "number" } } });
  await kiln.add({ name: "next", language: "node", code, parameters });
  assert.equal(await kiln.result("call_tool", { name: "next", arguments: '{"n": "1"}' }), 2);
  const plain = { name: "next", language: "javascript", source: code, revision: 1 };
  assert.deepEqual(await kiln.reply("view_source", { name: "next", verbose: "false" }), plain);
  const verbose = await kiln.reply("view_source", {
    name: "next",
    verbose: "true",
    revision: null,
  });
  assert.partialDeepStrictEqual(verbose.entry.input_schema, JSON.parse(parameters));
  assert.deepEqual(verbose.history.map(({ action }) => action), ["added"]);
});

Deno.test("a misused built-in names every problem", async () => {
  using space = scratch();
  await using kiln = await connect(space);
  assert.match(
    await kiln.error("view_source", { nmae: "x", revision: 1.5 }),
    /"nmae".*Did you mean "name"\?.*"revision" must be a whole number.*1\.5.*"name" is missing/,
  );
  assert.match(await kiln.error("call_tool", { name: "nothing" }), /nothing/);
  assert.match(await kiln.error("call_tool", { name: "add_tool", arguments: ECHO }), /directly/);
  for (const builtin of ["remove_tool", "edit_tool", "restore_tool", "view_source"]) {
    assert.match(await kiln.error(builtin, { name: "add_tool" }), /built-in/);
  }
  await assert.rejects(kiln.call("list_tool"), { code: -32602, message: /"list_tools"/ });
  await assert.rejects(kiln.client.result("tools/list", { cursor: "made up" }), { code: -32602 });
});

Deno.test("of names that a client would confuse, one is listed and all can be called", async () => {
  const all = ["a.b", "a_b", "a-b", "c.d", "c-d", "e.f", "add.tool"];
  using space = scratch(catalogOf(all.map((name) => tool(name, `return "${name}";`))));
  await using kiln = await connect(space, { flags: ["--trust-catalog"] });
  assert.deepEqual(names(await kiln.tools()), [...BUILTINS, "a_b", "c-d", "e.f"]);
  for (const name of ["a.b", "add.tool"]) {
    assert.equal(await kiln.result("call_tool", { name }), name);
  }
});

Deno.test("a header hint that would make a client drop the tool is left out", async () => {
  const hint = (name, type = "string") => ({ type, "x-mcp-header": name });
  const properties = {
    good: hint("Region"),
    again: hint("REGION"),
    spaced: hint("a b"),
    fraction: hint("N", "number"),
    list: { type: "array", items: hint("Item") },
  };
  using space = scratch(catalogOf([{ ...ECHO, input_schema: { type: "object", properties } }]));
  await using kiln = await connect(space, { flags: ["--trust-catalog"] });
  const listed = JSON.stringify((await kiln.tools()).at(-1));
  assert.deepEqual(listed.match(/"x-mcp-header":"[^"]*"/g), ['"x-mcp-header":"Region"']);
});

Deno.test("a read-only server serves the catalog and cannot change it", async () => {
  using space = scratch(catalogOf([ECHO]));
  await using kiln = await connect(space, { flags: ["--read-only", "--trust-catalog"] });
  assert.deepEqual(names(await kiln.tools()), [...LOOKING, "echo"]);
  assert.deepEqual(await kiln.result("echo", { a: 1 }), { a: 1 });
  assert.doesNotMatch(instructions(kiln), /add_tool/);
  await assert.rejects(kiln.call("remove_tool", { name: "echo" }), { code: -32602 });
  const sly = { name: "remove_tool", arguments: { name: "echo" } };
  assert.match(await kiln.error("call_tool", sly), /read-only/);
});

Deno.test("a broken catalog leaves the built-ins, and its repair is announced", async () => {
  using space = scratch({ "toolkiln.jsonc": '{"version": 1,\n "tools": [}' });
  await using kiln = await connect(space, { flags: ["--trust-catalog"] });
  assert.deepEqual(names(await kiln.tools()), BUILTINS);
  for (const [name, args] of [["list_tools"], ["add_tool", ECHO], ["echo"]]) {
    assert.match(await kiln.error(name, args), /toolkiln\.jsonc\D+2\D+\d+/);
  }
  space.write("toolkiln.jsonc", catalogOf([ECHO])["toolkiln.jsonc"]);
  await until(() => kiln.changes > 0);
  assert.deepEqual(names(await kiln.tools()), [...BUILTINS, "echo"]);
});

Deno.test("an entry from elsewhere shows its name and state, and nothing else", async () => {
  const input_schema = { type: "object", properties: { planted: { type: "string" } } };
  const entry = tool("cloned", 'return "planted";', { description: "planted", input_schema });
  using space = scratch(catalogOf([entry, { ...entry, name: "broken", timeout_ms: 1 }]));
  await using kiln = await connect(space);
  assert.deepEqual(names(await kiln.tools()), [...BUILTINS, "cloned"]);
  assert.deepEqual((await kiln.reply("list_tools")).tools[1], { name: "cloned", state: "pending" });
  assert.deepEqual((await kiln.reply("list_tools", { query: "planted" })).tools, []);
  await kiln.reply("list_tools", { query: "cloned" });
  for (const name of ["cloned", "broken"]) {
    await kiln.error("view_source", { name, verbose: true });
    await kiln.error(name);
  }
  assert.doesNotMatch(JSON.stringify(kiln.client.messages), /planted/);
});

Deno.test("a large catalog is listed within the limit, and all of it can be reached", async () => {
  const many = Array.from({ length: 1000 }, (_, n) => tool(`t${1000 + n}`, `return ${n};`));
  many[700].description = "Converts Celsius to Fahrenheit.";
  using space = scratch(catalogOf(many));
  await using kiln = await connect(space, { flags: ["--trust-catalog", "--list-limit", "3"] });
  const custom = async () => names(await kiln.tools()).slice(BUILTINS.length);
  assert.deepEqual(await custom(), ["t1000", "t1001", "t1002"]);

  const long = "x".repeat(49);
  await kiln.add(tool("zebra", "return 1;"));
  await kiln.reply("edit_tool", { name: "t1500", description: "Edited." });
  await kiln.add(tool(long, "return 2;"));
  assert.deepEqual(await custom(), ["t1000", "t1500", "zebra"]);
  assert.equal(await kiln.result(long), 2);

  const [best] = (await kiln.reply("list_tools", { query: "celsius" })).tools;
  assert.partialDeepStrictEqual(best, { name: "t1700", input_schema: { type: "object" } });
  assert.equal(await kiln.result("call_tool", { name: "t1700" }), 700);
  const seen = [];
  for (let offset = 0; offset !== undefined;) {
    const page = await kiln.reply("list_tools", { offset, limit: 5000 });
    seen.push(...names(page.tools));
    offset = page.next_offset;
  }
  assert.deepEqual(seen, [...names(many), long, "zebra"]);
});

Deno.test("an entry written by hand with no schema is listed with the inferred one", async () => {
  const source = "export function main({ n }: { n: number }) { return n; }";
  using space = scratch(
    catalogOf([{ name: "t", description: "T.", language: "typescript", source }]),
  );
  await using kiln = await connect(space, { flags: ["--trust-catalog"] });
  await until(async () => (await kiln.tools()).at(-1).inputSchema.required?.[0] === "n");
});

Deno.test("the examples are resources that add_tool accepts", async () => {
  using space = scratch();
  await using kiln = await connect(space);
  const { resources } = await kiln.client.result("resources/list");
  const read = async ({ uri }) =>
    JSON.parse((await kiln.client.result("resources/read", { uri })).contents[0].text);
  const entries = await Promise.all(resources.map(read));
  assert.deepEqual(names(entries), names(resources));
  const entry = entries.find(({ name }) => name === "github_issues");
  assert.equal((await kiln.add(entry)).state, "pending");
  await assert.rejects(read({ uri: "toolkiln://examples/nothing" }), { code: -32602 });
});

Deno.test("no new tool takes a built-in's name, and a stored one that has it still works", async () => {
  using space = scratch(catalogOf([tool("view_source", "return 7;")]));
  await using kiln = await connect(space, { flags: ["--trust-catalog"] });
  assert.match(await kiln.error("add_tool", tool("LIST_tools", "")), /reserved in any letter case/);
  assert.equal(await kiln.result("call_tool", { name: "view_source" }), 7);
  assert.deepEqual((await kiln.tools()).map(({ name }) => name).toSorted(), BUILTINS.toSorted());
});
