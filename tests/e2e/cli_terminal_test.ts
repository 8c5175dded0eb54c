import assert from "node:assert/strict";
import { cliIn, entry } from "../cli/commands.ts";
import { atTerminal, lacksTerminal } from "../cli/terminal.ts";
import { scratch } from "../support/scratch.ts";

const test = (name, run) => Deno.test(`terminal: ${name}`, { ignore: lacksTerminal() }, run);
const answer = (keys) => ({ type: ["[y/N]", keys], env: { NO_COLOR: "1" } });

const PEEK = 'export const main = () => Deno.readTextFile("data/note.txt");';
const READS = { permissions: { read: ["data"] } };

test("only a typed y approves, and revoke undoes it", async () => {
  using space = scratch({ "data/note.txt": "kept" });
  const cli = cliIn(space);
  await cli.add("-peek", PEEK, READS);
  const approve = ["approve", "--", "-peek"];
  assert.match((await cli.expect(2, approve, { stdin: "y\n" })).stderr, /needs a terminal/);
  for (const keys of ["\n", "yep\n", "\x04"]) {
    assert.equal((await atTerminal(space, approve, answer(keys))).code, 1);
  }
  await cli.expect(1, ["call", "--", "-peek"]);

  const { code, screen } = await atTerminal(space, approve, answer("y\n"));
  assert.equal(code, 0, screen);
  assert.match(screen, /│ export const main[^]*read.*data[^]*Approve -peek\?/);
  assert.equal(await cli.result(["--", "-peek"]), "kept");
  await cli.ok(["revoke", "--", "-peek"]);
  await cli.expect(1, ["call", "--", "-peek"]);
});

test("approve --all shows what changed, and asks once", async () => {
  using space = scratch();
  const cli = cliIn(space);
  await cli.add("one", "export const main = () => 1;");
  const tools = [
    entry("one", "export const main = () => 11;"),
    entry("two", "export const main = () => 2;"),
  ];
  space.write("toolkiln.jsonc", JSON.stringify({ version: 1, tools }));
  const { code, screen } = await atTerminal(space, ["approve", "--all"], answer("y\n"));
  assert.equal(code, 0, screen);
  assert.match(screen, /^-.*=> 1;\s+\+.*=> 11;[^]*=> 2;[^]*Approve 2 tools\?/m);
  assert.equal(screen.split("[y/N]").length, 2);
  assert.deepEqual([await cli.result(["one"]), await cli.result(["two"])], [11, 2]);
});

test("approve --all takes a clone's tools that call each other, and shows their reach", async () => {
  const calling = (name, callee) =>
    entry(name, `export const main = (_, { call }) => call("${callee}", {});`, {
      permissions: { tools: [callee] },
      examples: [{ arguments: {}, result: "kept" }],
    });
  const tools = [calling("a", "z"), entry("peek", PEEK, READS), calling("z", "peek")];
  using space = scratch({
    "data/note.txt": "kept",
    "toolkiln.jsonc": JSON.stringify({ version: 1, tools }),
  });
  const { code, screen } = await atTerminal(space, ["approve", "--all"], answer("y\n"));
  assert.equal(code, 0, screen);
  assert.match(screen, /"a" could:\s+- read "data" in the project, through the tool "peek"/);
  assert.equal(await cliIn(space).result(["a"]), "kept");
});

test("approving a caller leaves the cloned tool that it calls pending", async () => {
  const source = 'export const main = (_, { call }) => call("peek", {});';
  const tools = [
    entry("a", source, { permissions: { tools: ["peek"] } }),
    entry("peek", PEEK, READS),
  ];
  using space = scratch({ "toolkiln.jsonc": JSON.stringify({ version: 1, tools }) });
  assert.equal((await atTerminal(space, ["approve", "a"], answer("y\n"))).code, 0);
  assert.match((await cliIn(space).expect(1, ["call", "a"])).stderr, /"peek" is pending/);
});

test("calling a pending tool asks there and then", async () => {
  using space = scratch({ "data/note.txt": "kept" });
  await cliIn(space).add("peek", PEEK, READS);
  const { screen } = await atTerminal(space, ["call", "peek"], answer("y\n"));
  assert.match(screen, /Approve peek\?[^]*\{"result": "kept"\}/);
});

test("text from a catalog or a tool stays text", async () => {
  const active = "\x1b]0;title\x07\x9b2J\u202e";
  const source =
    `// ${active}\nexport function main() { console.log("${active}"); return "${active}"; }`;
  const tools = [entry("loud", source, { description: `Loud ${active}` })];
  using space = scratch({ "toolkiln.jsonc": JSON.stringify({ version: 1, tools }) });
  for (
    const args of [["list"], ["approve", "loud"], ["show", "loud"], ["history", "loud"], [
      "call",
      "loud",
    ]]
  ) {
    const { code, screen } = await atTerminal(space, args, answer("y\n"));
    assert.equal(code, 0, screen);
    assert.ok(screen.includes("\\u001b]0;"), screen);
    assert.ok(![..."\x1b\x07\x9b\u202e"].some((character) => screen.includes(character)), args[0]);
  }
});

test("a secret is typed unseen, and a paste of several lines is kept whole", async () => {
  using space = scratch();
  const cli = cliIn(space);
  const type = ["Value of KEY:", "canary-valuex\x7f\rtwo\rthree"];
  const { code, screen } = await atTerminal(space, ["secret", "set", "KEY"], { type });
  assert.deepEqual([code, screen.includes("canary")], [0, false]);
  const source = 'export const main = () => process.env.KEY === "canary" + "-value\\ntwo\\nthree";';
  await cli.add("check", source, { permissions: { env: ["KEY"] } });
  assert.equal(await cli.result(["check", "--allow-env=KEY"]), true);
});

test("progress and colour are for a terminal alone", async () => {
  using space = scratch();
  const cli = cliIn(space);
  await cli.add(
    "slow",
    'export function main(_, { progress }) { progress(1, 4, "warming"); return 1; }',
  );
  assert.match(
    (await atTerminal(space, ["call", "slow"])).screen,
    /█+░+ +25% warming[^]*"result": 1/,
  );
  assert.ok((await atTerminal(space, ["list"])).screen.includes("\x1b[32mready"));
  assert.equal((await cli.expect(0, ["call", "slow"])).stderr, "");
  assert.ok(!(await cli.ok(["list"])).includes("\x1b"));
});
