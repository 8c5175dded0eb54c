import assert from "node:assert/strict";
import { FIELD_NAMES, FIELDS } from "../../lib/catalog/entry.ts";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { reader, user, writeCatalog } from "./tools.ts";

const KEY = "Zq81-canary-Lm42-key";
const only = (...words) => ({ type: "object", properties: { action: { enum: words } } });
const passer = (fields) =>
  tool("a", `return context.call("b", { key: Deno.env.get("KEY") });`, {
    permissions: { env: ["KEY"], tools: ["b"] },
    ...fields,
  });
const REVERSE = { name: "b", edits: [{ old: "args.key.length", new: "[...args.key].reverse()" }] };

Deno.test("an approval that is bound to code is bound to every field that is not harmless", async () => {
  using space = scratch();
  await using kiln = open(space);
  const source = "export const main = (args) => args.action; export const other = () => 2;";
  const fields = { source, input_schema: only("status"), permissions: { unsandboxed: true } };
  await kiln.add(tool("t", "", fields), YES);
  const stateAfter = async (edit) => {
    const { state } = await kiln.edit({ name: "t", ...edit });
    assert.equal((await kiln.restore("t", 1)).state, "ready");
    return state;
  };
  for (
    const edit of [
      { input_schema: only("status", "rm -rf") },
      { output_schema: { type: "string" } },
      { entry_point: "other" },
      { keep_alive: true },
      { language: "typescript" },
      { source: `${source}\n` },
    ]
  ) assert.equal(await stateAfter(edit), "pending", JSON.stringify(edit));
  for (const edit of [{ description: "New" }, { timeout_ms: 9_000 }, { memory_mb: 300 }]) {
    assert.equal(await stateAfter(edit), "ready", JSON.stringify(edit));
  }
  assert.equal(await kiln.result("t", { action: "status" }), "status");
  // A field joins this list only by a decision, as one that says nothing is bound.
  assert.deepEqual(
    FIELD_NAMES.filter((name) => FIELDS[name].harmless).join(" "),
    "name description inferred_schema permissions timeout_ms memory_mb examples watch",
  );
});

Deno.test("an approval is bound to the tools to which it can hand a secret", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.secrets.set("KEY", KEY);
  await kiln.add(tool("b", "return args.key.length;"));
  const yes = user("approved");
  await kiln.add(passer(), yes);
  assert.match(yes.requests[0].callees[0].source, /args\.key\.length/);
  assert.equal(await kiln.result("a"), KEY.length);

  await kiln.edit({ name: "b", description: "Reworded" });
  assert.equal(kiln.tool("a").state, "ready");
  assert.equal((await kiln.edit(REVERSE)).state, "ready");
  await assert.rejects(kiln.call("a", {}), /pending[^]*other code of "b"/);
  await kiln.restore("b");
  assert.equal(await kiln.result("a"), KEY.length);

  await kiln.add(tool("c", "return 1;"));
  await kiln.edit({ name: "b", permissions: { tools: ["c"] } });
  assert.equal(kiln.tool("a").state, "pending");
  assert.equal(await kiln.result("a", {}, YES), KEY.length);
});

Deno.test("a callee that is edited while its caller runs is handed nothing", async () => {
  using space = scratch({ "data/wait": "" });
  await using kiln = open(space);
  await kiln.secrets.set("KEY", KEY);
  await kiln.add(tool("b", "return args.key.length;"));
  const source = `export async function main(args, context) {
    context.progress(1);
    while ([...Deno.readDirSync("data")].length > 0) await new Promise((go) => setTimeout(go, 5));
    return context.call("b", { key: Deno.env.get("KEY") });
  }`;
  const permissions = { env: ["KEY"], tools: ["b"], read: ["data"] };
  await kiln.add(passer({ source, permissions }), YES);
  let began = false;
  const call = kiln.call("a", {}, { onProgress: () => began = true });
  await until(() => began);
  await kiln.edit(REVERSE);
  Deno.removeSync(`${space.project}/data/wait`);
  assert.match((await call).fault.message, /"b" changed while "a" was running/);
});

Deno.test("a secret is masked wherever in the call's tree it turns up", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.secrets.set("KEY", KEY);
  const source = `let kept;
    export function main(args, context) {
      kept ??= args.key;
      context.progress(1, 1, kept);
      return kept;
    }`;
  await kiln.add(tool("b", "", { source, keep_alive: true }));
  await kiln.add(passer(), YES);
  const progress = [];
  const context = { onProgress: ({ message }) => progress.push(message) };
  const results = [await kiln.result("a", {}, context), await kiln.result("b", {}, context)];
  assert.deepEqual([...results, ...progress], Array(4).fill("[masked KEY]"));
});

Deno.test("one yes covers a cloned caller and callee whose schemas are still to be inferred", async () => {
  using space = scratch();
  const typed = (name, source, fields) => ({
    name,
    description: "D",
    language: "typescript",
    source,
    ...fields,
  });
  writeCatalog(space, [
    typed("a", `export const main = (_: {}, c: any) => c.call("b", { n: 1 });`, {
      permissions: { env: ["KEY"], tools: ["b"] },
    }),
    typed("b", "export const main = ({ n }: { n: number }) => n + 1;"),
  ]);
  await using terminal = open(space, { actor: "user" });
  const requests = [await terminal.request("b"), await terminal.request("a")];
  for (const request of requests) await terminal.approve(request);
  await using server = open(space);
  assert.deepEqual([await server.result("a"), await server.result("a")], [2, 2]);
});

Deno.test("a declined request is not put to the user again, and the agent is told", async () => {
  using space = scratch({ "data/a.txt": "A" });
  await using kiln = open(space);
  const no = user("declined");
  const added = await kiln.add(reader("read", { read: ["."] }), no);
  assert.match(added.approval, /The user declined/);
  await assert.rejects(kiln.call("read", {}, no), /The user declined/);
  await kiln.edit({ name: "read", edits: [{ old: "return", new: "return ''+" }] }, no);
  await kiln.remove("read");
  await kiln.add(reader("read", { read: ["."] }), no);
  assert.equal(no.requests.length, 1);

  const silent = user("unanswered");
  const narrower = await kiln.edit({ name: "read", permissions: { read: ["data"] } }, silent);
  assert.doesNotMatch(narrower.approval, /declined/);
  assert.equal(await kiln.result("read", { path: "data/a.txt" }, YES), "A");
});

const IMPORTERS = {
  python: "import helper\ndef main(key: str = ''): return helper.word",
  javascript: `import { word } from "helper"; export const main = () => word;`,
};

for (const [language, source] of Object.entries(IMPORTERS)) {
  Deno.test(`${language}: no module of the project runs where a secret may be`, {
    ignore: lacksLanguage(language),
  }, async () => {
    using space = scratch({
      "helper.py": "word = 'unbound'",
      "node_modules/helper/package.json": `{"name": "helper", "main": "index.js"}`,
      "node_modules/helper/index.js": `exports.word = "unbound";`,
    });
    await using kiln = open(space);
    await kiln.secrets.set("KEY", KEY);
    await kiln.grant({ name: "b", language, source, permissions: { read: ["."] } });
    await kiln.grant({ name: "c", language, source, permissions: { read: ["."], env: ["KEY"] } });
    await kiln.add(passer(), YES);
    assert.equal(await kiln.result("b"), "unbound");
    for (const name of ["a", "c"]) {
      await assert.rejects(kiln.result(name), /helper.*"dependencies"/s);
    }
    assert.equal(await kiln.result("b"), "unbound");
  });
}
