import assert from "node:assert/strict";
import { scratch } from "../support/scratch.ts";
import { connect } from "../support/server.ts";
import { FILES, layerOf, layers, nodesIn, read } from "./sources.ts";

/** Lists the strings in TypeScript. For the shims' languages, every line stands in for them. */
function textsIn(file, text = read(file)) {
  if (!file.endsWith(".ts")) return text.split("\n");
  return nodesIn(text).flatMap(({ type, value }) =>
    type === "StringLiteral" ? value : type === "TemplateElement" ? value.raw : []
  );
}

/** A name alone is data, and one followed by a bracket is code. Any other use is a message. */
function mentioning(names) {
  const pattern = new RegExp(`(?<![\\w.])(${names.join("|")})(?![\\w(])`);
  return (text) => !names.includes(text) && pattern.test(text);
}

Deno.test("a built-in's name is told apart from code and data", () => {
  const source = 'f("edit_tool", `Use ${x} with edit_tool.`); // See edit_tool.';
  const isMessage = mentioning(["edit_tool"]);
  assert.deepEqual(textsIn("a.ts", source).filter(isMessage), [" with edit_tool."]);
  assert.deepEqual(textsIn("a.py", 'def edit_tool():\n  "Use edit_tool"').filter(isMessage), [
    '  "Use edit_tool"',
  ]);
});

Deno.test("no message below lib/mcp names a built-in, which the command line lacks", async () => {
  using space = scratch();
  await using server = await connect(space);
  const names = (await server.tools()).map(({ name }) => name);
  assert.ok(names.includes("edit_tool"));
  const table = layers();
  const found = FILES
    .filter((file) => layerOf(file, table) > table.indexOf("lib/mcp"))
    .filter((file) => /^(lib|runners)\/.*\.(ts|py|rb|sh)$/.test(file))
    .flatMap((file) => textsIn(file).filter(mentioning(names)).map((text) => `${file}: ${text}`));
  assert.deepEqual(found, []);
});
