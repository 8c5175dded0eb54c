import assert from "node:assert/strict";
import { npmRegistry } from "../support/registry_npm.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect, run, YES } from "../support/server.ts";
import { PAGES } from "./pages.ts";

/** The kinds of block that hold a tool's code. A fragment of shell is `sh`. */
const CODE = ["python", "ts", "js", "bash", "ruby"];
const FILES = { "data/sales.csv": "city,amount\nOslo,40\nLima,2\n", ".env": "KEY=canary\n" };

/** The real package, as the server itself uses it. */
async function registryWith(name) {
  await import(name);
  const code = Deno.readTextFileSync(new URL(import.meta.resolve(name)));
  return npmRegistry([{ name, files: { "index.js": code } }]);
}

function assertShown(actual, shown, what) {
  const pattern = shown.trim().split("…").map(RegExp.escape).join("[^]*");
  const holds = new RegExp(`^${pattern}$`).test(actual.trim());
  assert.ok(holds, `${what}\nis shown to give:\n${shown}\nbut gives:\n${actual.slice(0, 2000)}`);
}

/** `> NAME ARGUMENTS`, then `< REPLY` or `! ERROR`. A call with neither must succeed. */
async function followCalls(kiln, transcript, source) {
  for (const step of transcript.split(/^> /m).slice(1)) {
    const [call, sign, shown = "…"] = step.split(/^([<!]) /m);
    const [, name, json] = call.match(/^(\S+) ([^]*)/);
    const args = JSON.parse(json.replace("SOURCE", () => JSON.stringify(source)));
    const { isError = false, content: [block] } = await kiln.call(name, args);
    const text = block.text ?? JSON.stringify(block);
    assertShown(text, shown.replace(/^ {2}/gm, ""), call);
    assert.equal(isError, sign === "!", text);
  }
}

/** `$ toolkiln ARGUMENTS`, then what it prints. */
async function followCommands(space, transcript) {
  for (const step of transcript.split(/^\$ toolkiln /m).slice(1)) {
    const [, line, shown] = step.match(/(.*)\n([^]*)/);
    const words = line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
    const { code, stdout, stderr } = await run(space, words);
    assert.equal(code, 0, stderr);
    assertShown(stdout, shown, line);
  }
}

for (const { path, blocks } of PAGES) {
  if (!blocks.some(({ kind }) => [...CODE, "mcp", "console"].includes(kind))) continue;
  const ignore = ["python", ...blocks.map(({ kind }) => kind)].some(lacksLanguage);
  Deno.test(`the examples in ${path} do as they show`, { ignore }, async () => {
    using space = scratch(FILES);
    await using registry = await registryWith("fastest-levenshtein");
    await using kiln = await connect(space, { answer: YES, env: registry.env });
    for (const [index, { kind, body }] of blocks.entries()) {
      if (kind === "mcp") await followCalls(kiln, body, blocks[index - 1]?.body);
      if (kind === "console") await followCommands(space, body);
      if (!CODE.includes(kind)) continue;
      const file = body.match(/^(?:#|\/\/) ([\w/]+\.\w+)\n/)?.[1];
      if (file) space.write(file, body);
      assert.ok(blocks[index + 1]?.body.includes(file ?? "SOURCE"), `Nothing runs:\n${body}`);
    }
  });
}

Deno.test("the catalog in docs/catalog.md runs", { ignore: lacksLanguage("python") }, async () => {
  const [{ body }] = PAGES.find(({ path }) => path === "docs/catalog.md").blocks;
  using space = scratch({ "toolkiln.jsonc": body });
  await using kiln = await connect(space, { flags: ["--trust-catalog"] });
  assert.equal(await kiln.result("square", { n: 7 }), 49);
});
