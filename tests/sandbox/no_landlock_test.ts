import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { withoutLandlock } from "../support/no_landlock.ts";
import { product } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";
import { httpCanary } from "./canary_servers.ts";
import { addProbe } from "./probes.ts";
import { LINUX } from "./start.ts";

async function connectWithoutLandlock(space) {
  const flags = [
    "--allow-read=data",
    "--allow-write=.",
    "--allow-net=localhost,*.localhost",
    "--allow-run=cat",
    "--allow-unsandboxed",
  ];
  const client = new Client({ name: "toolkiln-tests", version: "1" });
  await client.connect(new StdioClientTransport(withoutLandlock(product(space, flags))));
  const text = async (name, args, fails) => {
    const { isError = false, content } = await client.callTool({ name, arguments: args });
    assert.equal(isError, fails, content[0].text);
    return content[0].text;
  };
  return {
    add: (entry) => text("add_tool", { description: "A probe.", ...entry }, false),
    result: async (name, args) => JSON.parse(await text(name, args, false)).result,
    error: (name, args) => text(name, args, true),
    [Symbol.asyncDispose]: () => client.close(),
  };
}

Deno.test("without Landlock nothing is silently unconfined", { ignore: !LINUX }, async () => {
  using space = scratch({
    "data/note": "canary",
    "outside/note": "canary",
    "outside/word.mjs": "",
  });
  Deno.symlinkSync("../outside/note", `${space.project}/data/leads-out`);
  await using web = httpCanary();
  await using other = httpCanary();
  await using kiln = await connectWithoutLandlock(space);
  const add = (name, language, permissions) => addProbe(kiln, language, { name, permissions });

  const tool = await add("own", "javascript", { read: ["data"], net: [`localhost:${web.port}`] });
  assert.equal(await tool.does("read", "data/note"), "canary");
  assert.equal(await tool.does("get", `http://localhost:${web.port}/`), "canary");
  await tool.fails("read", "outside/note");
  await tool.fails("read", "data/leads-out");
  await tool.fails("import", `${space.project}/outside/word`);
  await tool.fails("get", `http://localhost:${other.port}/`);

  for (const [language, permissions] of [["bash", {}], ["javascript", { run: ["cat"] }]]) {
    const refused = await add(language, language, permissions);
    assert.match(await refused.fails("child", "data/note"), /no Landlock[^]*unsandboxed/);
  }
  const wide = await add("wide", "javascript", { net: ["*.localhost"] });
  assert.match(await wide.fails("get", `http://app.localhost:${web.port}/`), /no wildcard/);
  const free = await add("free", "bash", { unsandboxed: true });
  assert.equal(await free.does("read", "outside/note"), "canary");
});

Deno.test(
  "without Landlock, scopes still leave the same paths out",
  { ignore: !LINUX },
  async () => {
    using space = scratch({
      "out/lib/.git/config": "canary",
      "data/.env": "canary",
      "data/a": "a",
    });
    await using kiln = await connectWithoutLandlock(space);
    const source = `export const main = ({ calls }) => calls.map(([name, ...args]) => {
    try { Deno[name + "Sync"](...args); return "ok"; } catch (error) { return error.name; } });`;
    const add = (name, write) =>
      kiln.add({
        name,
        language: "javascript",
        source,
        input_schema: { type: "object" },
        permissions: { read: ["data"], write },
      });
    await add("scoped", ["out", "new"]);
    const granted = [["readFile", "data/a"], ["writeTextFile", "new/x", ""], ["mkdir", "out/y"]];
    const refused = [
      ["readFile", "data/.env"],
      ["writeTextFile", "out/lib/.git/config", ""],
      ["rename", "out/lib", "out/moved"],
      ["remove", "out/lib", { recursive: true }],
    ];
    assert.deepEqual(await kiln.result("scoped", { calls: [...granted, ...refused] }), [
      ...granted.map(() => "ok"),
      ...refused.map(() => "NotCapable"),
    ]);
    await add("whole", ["."]);
    assert.match(await kiln.error("whole", { calls: [] }), /holds a protected path/);
  },
);
