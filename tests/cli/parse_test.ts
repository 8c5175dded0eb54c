import assert from "node:assert/strict";
import * as fc from "fast-check";
import { COMMANDS } from "../../lib/cli/commands/mod.ts";
import { formatFlags, parse as parseWith } from "../../lib/cli/arguments/parse.ts";
import { UsageFailure } from "../../lib/errors/failure.ts";
import { loadAll } from "../../lib/cli/arguments/command.ts";
import { SERVE_FLAGS } from "../../lib/cli/arguments/flags.ts";

const ALL = await loadAll(COMMANDS);

async function parse(args) {
  const { command, invocation: { operands, flags } } = await parseWith(args, COMMANDS);
  return { command: ALL.find(([, each]) => each === command)[0], operands, flags };
}

Deno.test("serve is the default, and flags go on either side of a command", async () => {
  assert.deepEqual(await parse([]), { command: "serve", operands: [], flags: {} });
  assert.deepEqual(await parse(["--project-dir", "list", "show", "x", "--json"]), {
    command: "show",
    operands: ["x"],
    flags: { "project-dir": "list", json: true },
  });
  assert.deepEqual((await parse(["call", "--", "-x", "-"])).operands, ["-x", "-"]);
});

Deno.test("standing flags are spelled as in Deno", async () => {
  const read = async (...args) => (await parse(args)).flags["allow-read"];
  assert.equal(await read("--allow-read"), true);
  assert.deepEqual(await read("--allow-read=a,b", "--allow-read=c"), ["a", "b", "c"]);
  assert.deepEqual(await read("--allow-read=a,,b,c=d"), ["a,b", "c=d"]);
  assert.equal(await read("--allow-read", "--allow-read=a"), true);
  assert.equal(await read("--allow-read", "list"), true);
});

Deno.test("wrong usage is named, and never widens an approval", async () => {
  for (
    const [args, message] of [
      [["--allow-read="], /needs a value/],
      [["--allow-read=a,"], /empty item/],
      [["--allow-read", "data"], /--allow-read=a,b/],
      [["call", "x", "{}", "--allow-net", "host"], /--allow-net=a,b/],
      [["--allow-unsandboxed=false"], /takes no value/],
      [["--project-dir", "--personal"], /needs a value/],
      [["--timeout"], /needs a value/],
      [["--timeot=1"], /"--timeout"/],
      [["lsit"], /"list"/],
      [["constructor"], /Unknown command/],
      [["--constructor"], /Unknown flag/],
      [["show"], /Missing NAME/],
      [["show", "a", "b"], /Unexpected "b"/],
      [["show", "-x"], /after "--"/],
      [["list", "--watch"], /list takes no --watch/],
    ]
  ) {
    const named = (error) => error instanceof UsageFailure && message.test(error.message);
    await assert.rejects(parse(args), named, args.join(" "));
  }
});

Deno.test("every example in the help parses", async () => {
  for (const [name, { examples }] of ALL) {
    for (const example of examples) {
      const words = example.split(/ [<>] /)[0].match(/'[^']*'|\S+/g) ?? [];
      assert.equal((await parse([name, ...words])).command, name);
    }
  }
});

Deno.test("flags written for a client's file are read back as they were", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."a,= -é"), minLength: 1 });
  const flags = fc.record({ "allow-read": fc.array(text, { minLength: 1 }), python: text });
  await fc.assert(
    fc.asyncProperty(flags, async (given) => {
      assert.deepEqual((await parse(formatFlags(given, SERVE_FLAGS))).flags, { ...given });
    }),
    { seed: 1 },
  );
});
