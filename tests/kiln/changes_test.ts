import assert from "node:assert/strict";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { editCatalog } from "./tools.ts";

const python = { ignore: lacksLanguage("python") };

Deno.test("every change is a revision, and each can be restored", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add(tool("power", "return args.n ** 2;"));
  const edited = await kiln.edit({ name: "power", edits: [{ old: "** 2", new: "** 3" }] });
  assert.deepEqual(edited, { name: "power", status: "edited", state: "ready", revision: 2 });
  assert.equal(await kiln.result("power", { n: 7 }), 343);
  assert.equal((await kiln.restore("power")).revision, 3);
  assert.equal(await kiln.result("power", { n: 7 }), 49);
  await kiln.remove("power");
  await assert.rejects(kiln.call("power", {}), /was removed/);
  await kiln.restore("power");
  assert.equal(await kiln.result("power", { n: 7 }), 49);
  assert.match(kiln.view("power", 2).entry.source, /\*\* 3/);
  const actions = kiln.history("power").map(({ action }) => action);
  assert.deepEqual(actions, ["added", "edited", "restored", "removed", "restored"]);
  await assert.rejects(kiln.restore("power", 4), /its removal/);
  await assert.rejects(kiln.restore("power", 9), /1 to 5/);
});

Deno.test("a refused change leaves all as it was, and tells no listener", async () => {
  using space = scratch();
  await using kiln = open(space);
  const examples = [{ arguments: { n: 7 }, result: 49 }];
  const added = await kiln.add(tool("square", "return args.n * args.n;", { examples }));
  assert.equal(added.examples[0].result, 49);
  const before = Deno.readTextFileSync(space.catalog);
  let heard = 0;
  kiln.onChange(() => heard++);
  for (
    const [change, error] of [
      [{ edits: [{ old: "* args.n", new: "+ args.n" }] }, /expected: +49\n +actual: +14/],
      [{ edits: [{ old: "args.n", new: "1" }] }, /more than once/],
      [{ edits: [{ old: "absent", new: "1" }] }, /not in the source/],
      [{ description: "Stale", expected_revision: 2 }, /at revision 1, not 2/],
      [{ source: "export function main( {" }, /Syntax error/],
      [{ permissions: { write: ["toolkiln.jsonc"] } }, /protected/],
      [{ descripton: "x" }, /did you mean "description"/],
      [{}, /Nothing to change/],
    ]
  ) await assert.rejects(kiln.edit({ name: "square", ...change }), error);
  await assert.rejects(kiln.add(tool("square", "")), /already exists/);
  await assert.rejects(kiln.call("sqare", {}), /Did you mean "square"/);
  assert.equal(Deno.readTextFileSync(space.catalog), before);
  assert.equal(heard, 0);
  assert.equal(await kiln.result("square", { n: 3 }), 9);
  await kiln.edit({ name: "square", description: "Squares" });
  assert.equal(heard, 1);
});

Deno.test("of six adds of one name at once, one wins; edits at once all land", async () => {
  using space = scratch();
  await using first = open(space);
  await using second = open(space);
  const kilns = [first, second, first, second, first, second];
  const source = "return [/*0*/ /*1*/ /*2*/ /*3*/ /*4*/ /*5*/];";
  const adds = await Promise.allSettled(kilns.map((kiln) => kiln.add(tool("one", source))));
  assert.equal(adds.filter(({ status }) => status === "fulfilled").length, 1);
  await Promise.all(
    kilns.map((kiln, n) => kiln.edit({ name: "one", edits: [{ old: `/*${n}*/`, new: `${n},` }] })),
  );
  assert.deepEqual(await first.result("one"), [0, 1, 2, 3, 4, 5]);
  assert.equal(second.tool("one").revision, 7);
});

Deno.test("a call in flight finishes on the revision that it began with", async () => {
  using space = scratch({ "data/keep": "" });
  await using kiln = open(space);
  const wait = `context.progress(1);
    while (![...Deno.readDirSync("data")].some((file) => file.name === "go")) {
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    return "old";`;
  await kiln.add(tool("slow", wait, { permissions: { read: ["data"] } }), YES);
  let began = false;
  const call = kiln.result("slow", {}, { onProgress: () => began = true });
  await until(() => began);
  await kiln.edit(tool("slow", `return "new";`));
  assert.equal(await kiln.result("slow"), "new");
  space.write("data/go", "");
  assert.equal(await call, "old");
});

Deno.test("a hand edit that toolkiln replaces stays in the history", async () => {
  using space = scratch();
  await using kiln = open(space, { actor: "user" });
  await kiln.add(tool("note", "return 1;"));
  editCatalog(space, "return 1;", "return 2;");
  await kiln.edit(tool("note", "return 3;"));
  assert.deepEqual(kiln.history("note").map(({ action }) => action), [
    "added",
    "external",
    "edited",
  ]);
  assert.match(kiln.view("note", 2).entry.source, /return 2/);
});

Deno.test("an inferred schema and call style follow edits; stated ones stay", python, async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.add({ name: "f", description: "F", source: "def main(a: int):\n    return a" });
  const edited = await kiln.edit({ name: "f", source: "def main(b: str):\n    return b" });
  assert.deepEqual(edited.input_schema.required, ["b"]);
  await assert.rejects(kiln.call("f", { a: 1 }), /Invalid arguments[^]*"b"/);

  const input_schema = { type: "object", properties: { n: { type: "integer" } } };
  await kiln.edit({ name: "f", input_schema, source: "def main(args):\n    return args" });
  assert.deepEqual(await kiln.result("f", { n: 1 }), { n: 1 });
  await kiln.edit({ name: "f", source: "def main(n):\n    return n" });
  assert.equal(await kiln.result("f", { n: 1 }), 1);
  await kiln.edit({ name: "f", call_style: "object" });
  await kiln.edit({ name: "f", edits: [{ old: "return n", new: "return [n]" }] });
  assert.deepEqual(await kiln.result("f", { n: 1 }), [{ n: 1 }]);
});

Deno.test("with --no-persist no catalog is read or written, even a broken one", async () => {
  using space = scratch({ "toolkiln.jsonc": "{ broken" });
  await using kiln = open(space, { noPersist: true });
  await kiln.add(tool("here", "return 1;"));
  await kiln.edit(tool("here", "return 2;"));
  await kiln.restore("here");
  assert.equal(await kiln.result("here"), 1);
  assert.equal(Deno.readTextFileSync(space.catalog), "{ broken");
  await using other = open(space, { noPersist: true });
  assert.deepEqual(other.tools(), []);
});

Deno.test("search ranks by name and description", async () => {
  using space = scratch();
  await using kiln = open(space, { actor: "user" });
  await kiln.add(tool("fetchWeather", "", { description: "Forecast for a city" }));
  await kiln.add(tool("csv_summary", "", { description: "Totals of weather or other tables" }));
  const names = async (query) => (await kiln.search(query)).map(({ name }) => name);
  assert.deepEqual(await names("weather"), ["fetchWeather", "csv_summary"]);
  assert.deepEqual(await names("forcast"), ["fetchWeather"]);
  assert.deepEqual(await names("zebra"), []);
});
