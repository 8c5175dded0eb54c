import assert from "node:assert/strict";
import * as fc from "fast-check";
import { COMMANDS } from "../../lib/cli/commands/mod.ts";
import { parse, wordsOf } from "../../lib/cli/arguments/parse.ts";
import { UsageFailure } from "../../lib/errors/failure.ts";

Deno.test("serve is the default, and flags go on either side of a command", () => {
  assert.deepEqual(parse([]), { command: "serve", operands: [], flags: {} });
  assert.deepEqual(parse(["--project-dir", "list", "show", "x", "--json"]), {
    command: "show",
    operands: ["x"],
    flags: { "project-dir": "list", json: true },
  });
  assert.deepEqual(parse(["call", "--", "-x", "-"]).operands, ["-x", "-"]);
});

Deno.test("standing flags are spelled as in Deno", () => {
  const read = (...args) => parse(args).flags["allow-read"];
  assert.equal(read("--allow-read"), true);
  assert.deepEqual(read("--allow-read=a,b", "--allow-read=c"), ["a", "b", "c"]);
  assert.deepEqual(read("--allow-read=a,,b,c=d"), ["a,b", "c=d"]);
  assert.equal(read("--allow-read", "--allow-read=a"), true);
  assert.equal(read("--allow-read", "list"), true);
});

Deno.test("wrong usage is named, and never widens an approval", () => {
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
    assert.throws(() => parse(args), named, args.join(" "));
  }
});

Deno.test("every example in the help parses", () => {
  for (const [name, { examples }] of Object.entries(COMMANDS)) {
    for (const example of examples) {
      const words = example.split(/ [<>] /)[0].match(/'[^']*'|\S+/g) ?? [];
      assert.equal(parse([name, ...words]).command, name);
    }
  }
});

Deno.test("flags written for a client's file are read back as they were", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."a,= -é"), minLength: 1 });
  const flags = fc.record({ "allow-read": fc.array(text, { minLength: 1 }), python: text });
  await fc.assert(
    fc.property(flags, (given) => {
      assert.deepEqual(parse(wordsOf(given, COMMANDS.serve.flags)).flags, { ...given });
    }),
    { seed: 1 },
  );
});
