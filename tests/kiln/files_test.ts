import assert from "node:assert/strict";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { user } from "./tools.ts";

const FILES = {
  "tools/greet.js": `import { word } from "../shared/word.js";
export const hello = () => word + " CANARY";
export const bye = () => "bye";`,
  "shared/word.js": `export const word = "hello";`,
};
const GREET = {
  name: "greet",
  description: "Greets",
  language: "javascript",
  source_path: "tools/greet.js",
  entry_point: "hello",
};

Deno.test("a file is read only with the user's leave, and is copied with its imports", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const no = user("unanswered");
  const added = await kiln.add(GREET, no);
  assert.equal(added.state, "pending");
  assert.match(no.said(), /tools\/greet.js[^]*shared\/word.js/);
  assert.throws(() => kiln.view("greet"), /pending/);
  const visible = JSON.stringify([added, no.requests, Deno.readTextFileSync(space.catalog)]);
  assert.doesNotMatch(visible, /CANARY/);
  assert.equal(await kiln.result("greet", {}, YES), "hello CANARY");
  assert.equal(kiln.tool("greet").revision, 1);
  space.write("shared/word.js", `export const word = "changed";`);
  await using later = open(space);
  assert.equal(await later.result("greet"), "hello CANARY");
  assert.equal(
    (await kiln.edit({ name: "greet", source_path: GREET.source_path })).state,
    "pending",
  );
});

Deno.test("--allow-read must cover the imports too", async () => {
  using space = scratch(FILES);
  await using narrow = open(space, { standing: { read: ["tools"] } });
  const added = await narrow.add(GREET);
  assert.match(added.remedies[0].flags, /--allow-read=shared\/word.js/);
  await using wide = open(space, { standing: { read: ["."] } });
  assert.equal(await wide.result("greet"), "hello CANARY");
  assert.equal((await wide.add({ ...GREET, name: "bye", entry_point: "bye" })).state, "ready");
  assert.equal(await wide.result("bye"), "bye");
});

Deno.test("a watched file reloads on save, and a broken save leaves the last good one", async () => {
  using space = scratch(FILES);
  await using kiln = open(space);
  const yes = user("approved");
  await kiln.add({ ...GREET, watch: true }, yes);
  assert.match(yes.said(), /saves of its watched file/);
  space.write("shared/word.js", `export const word = "hi";`);
  assert.equal(await kiln.result("greet"), "hi CANARY");

  let heard = 0;
  kiln.onChange(() => heard++);
  space.write("tools/greet.js", `export const hello = () => "third";`);
  await until(() => heard > 0);
  assert.equal(kiln.tool("greet").revision, 3);

  space.write("tools/greet.js", `export const hello = ( => "fourth";`);
  const { json, logs } = await kiln.call("greet", {});
  assert.equal(json, '"third"');
  assert.match(logs, /revision 3 still runs. Syntax error/);
  assert.match(kiln.tool("greet").problem, /Syntax error/);
  space.write("tools/greet.js", `export const hello = () => "mended";`);
  assert.deepEqual(await kiln.call("greet", {}), { json: '"mended"', logs: "" });

  await assert.rejects(kiln.edit({ name: "greet", source: "1" }), /follows the file/);
  await kiln.restore("greet");
  assert.equal(await kiln.result("greet"), "third");
});

Deno.test("a read-only server runs the watched file as it is now, and writes nothing", async () => {
  using space = scratch(FILES);
  {
    await using kiln = open(space, { actor: "user" });
    assert.equal((await kiln.add({ ...GREET, watch: true })).state, "ready");
  }
  const text = Deno.readTextFileSync(space.catalog);
  await using kiln = open(space, { readOnly: true });
  assert.equal(await kiln.result("greet"), "hello CANARY");
  space.write("shared/word.js", `export const word = "newer";`);
  assert.equal(await kiln.result("greet"), "newer CANARY");
  assert.equal(Deno.readTextFileSync(space.catalog), text);
  await assert.rejects(kiln.remove("greet"), /--read-only/);
});

Deno.test("no tool may write a watched file, whichever comes first", async () => {
  using space = scratch(FILES);
  await using kiln = open(space, { standing: { read: true, write: true } });
  const writer = (write) => ({
    name: "writer",
    description: "Writes",
    language: "javascript",
    source:
      `export const main = () => Deno.writeTextFileSync("shared/word.js", "", { append: true })`,
    permissions: { write },
  });
  await kiln.add(writer(["shared/word.js"]));
  await assert.rejects(kiln.add({ ...GREET, watch: true }), /while "writer" may write it/);
  await kiln.edit(writer(["shared"]));
  await kiln.result("writer");
  await kiln.add({ ...GREET, watch: true });
  await assert.rejects(kiln.result("writer"), /is a watched source file/);
});
