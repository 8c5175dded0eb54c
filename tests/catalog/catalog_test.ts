import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fileCatalog, memoryCatalog } from "../../lib/catalog/catalog.ts";
import { entryDigest } from "../../lib/catalog/stored.ts";
import { CatalogDocument } from "../../lib/catalog/document.ts";
import { findProject } from "../../lib/project/project.ts";
import { scratch } from "../support/scratch.ts";

const open = (space) =>
  fileCatalog(findProject({ projectDir: space.project }, (name) => space.env[name]));
const tool = (name, more = {}) => ({
  name,
  description: "d",
  language: "bash",
  source: "x",
  ...more,
});
const file = (...tools) => JSON.stringify({ version: 1, tools });

Deno.test("files as people save them load, and a write keeps their form", async () => {
  const entry = JSON.stringify(tool("b"));
  for (const text of ["", "// note", `\uFEFF// note\r\n{"tools": [\r\n${entry}, // b\r\n],}\r\n`]) {
    using space = scratch({ "toolkiln.jsonc": text });
    const catalog = open(space);
    await catalog.locked(() => catalog.put([tool("a")]));
    const written = Deno.readTextFileSync(space.catalog);
    assert.ok(written.startsWith(text.slice(0, 7)));
    assert.equal(/[^\r]\n/.test(written), !text.includes("\r"));
    assert.deepEqual(open(space).read().get("a").entry, tool("a"));
    assert.equal(catalog.read(), catalog.read());
  }
});

Deno.test("a broken catalog is reported, never overwritten, and heals", async () => {
  using space = scratch();
  const catalog = open(space);
  for (
    const [text, message] of [
      ['{"tools": [\n {"name" 1}]}', /toolkiln.jsonc:2:10: a colon/],
      ['{"tools": [\n<<<<<<< HEAD\n]}', /merge conflict/],
      ['{"version": 2, "tools": []}', /Update toolkiln/],
      ['{"tools": [], "tools": []}', /twice/],
    ]
  ) {
    space.write("toolkiln.jsonc", text);
    await assert.rejects(catalog.locked(() => catalog.put([tool("a")])), message);
    assert.equal(Deno.readTextFileSync(space.catalog), text);
  }
  space.write("toolkiln.jsonc", file(tool("a")));
  assert.equal(catalog.read().size, 1);
  Deno.renameSync(space.catalog, `${space.catalog}.real`);
  Deno.symlinkSync(`${space.catalog}.real`, space.catalog);
  assert.throws(() => catalog.read(), /symlink/);
});

Deno.test("an invalid entry is disabled alone, kept, and not quoted", () => {
  const text = file(
    tool("a", { language: "OBEY", "OBEY me": 1 }),
    tool("OBEY me"),
    tool("d"),
    tool("d"),
    tool("e"),
  );
  const document = CatalogDocument.parse(text, "f").put([tool("z")]);
  const invalid = [...document.tools.values()].filter(({ problem }) => problem);
  assert.deepEqual(invalid.map(({ name }) => name), ["a", "d", "tools[1]"]);
  assert.doesNotMatch(JSON.stringify(invalid), /OBEY/);
  assert.ok(document.text().startsWith(text.slice(0, -2)));
  assert.throws(() => document.put([tool("d")]), /more than one entry/);
});

Deno.test("a hand edit saved during a put is kept", async () => {
  using space = scratch({ "toolkiln.jsonc": file(tool("a")) });
  const catalog = open(space);
  const during = (entry, text) =>
    catalog.locked(async () => {
      // The editor saves once the new text is written, just before it would replace the file.
      const { sync } = Deno.FsFile.prototype;
      Deno.FsFile.prototype.sync = function () {
        Deno.FsFile.prototype.sync = sync;
        space.write("toolkiln.jsonc", text);
        return this.sync();
      };
      await catalog.put([entry]);
    });
  await during(tool("c"), file(tool("a"), tool("b")));
  assert.deepEqual([...open(space).read().keys()], ["a", "b", "c"]);
  await assert.rejects(during(tool("a"), file(tool("a", { source: "mine" }))), /by hand/);
  assert.equal(catalog.read().get("a").entry.source, "mine");
});

Deno.test("the 5,001st tool is refused", async () => {
  const catalog = memoryCatalog();
  await catalog.put(Array.from({ length: 5000 }, (_, n) => tool(`t${n}`)));
  await assert.rejects(catalog.put([tool("more")]), /at most 5000/);
  await catalog.put([tool("t1", { source: "y" })]);
  assert.equal(catalog.read().get("t1").entry.source, "y");
});

Deno.test("any sequence of edits keeps the comments and matches a map", async () => {
  const name = fc.constantFrom("a", "b", "..", "__proto__", "Z");
  const source = fc.string({ unit: fc.constantFrom("\r", "\n", '"', "\\", "//", "é", "]") });
  const result = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.bigInt());
  const entry = fc.tuple(name, source, result).map(([name, source, result]) =>
    tool(name, { source, files: { ["__proto__"]: source }, examples: [{ arguments: {}, result }] })
  );
  const start = `/*N1*/{"tools": [ //N2\n/*N3*/ {"name": /*N4*/ "b", "description": "d", //N5
    "language": "bash", "keep_alive": true /*N6*/, "source": ["x" //N7\n]} //N8\n]}//N9`;
  await fc.assert(
    fc.property(fc.array(fc.oneof(entry, name)), (steps) => {
      let document = CatalogDocument.parse(start, "f");
      const model = new Map([["b", entryDigest(tool("b", { keep_alive: true }))]]);
      for (const step of steps) {
        document = step.name ? document.put([step]) : document.delete(step);
        step.name ? model.set(step.name, entryDigest(step)) : model.delete(step);
        for (const { tools } of [document, CatalogDocument.parse(document.text(), "f")]) {
          assert.deepEqual(new Map([...tools].map(([name, { digest }]) => [name, digest])), model);
        }
        for (let n = 1; n <= 9; n++) assert.ok(document.text().includes(`N${n}`));
      }
    }),
    { seed: 1 },
  );
});
