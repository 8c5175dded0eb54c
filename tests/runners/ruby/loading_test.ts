import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";
import { scratch } from "../../support/scratch.ts";
import { test } from "./running.ts";

test("a library that notes what can change is loaded by each call", async () => {
  const changing = [
    "Time.now",
    'require "date"; Date.today',
    "$$",
    "Process.pid",
    "rand",
    "`true`",
    'open("a.ini", &:read)',
    'FileTest.exist?("b.ini")',
  ];
  for (const code of ["Time.at(0)", ...changing]) {
    const library = `${code}\nEARLY = caller.grep(/preloader/).any?`;
    using space = scratch({ "gems/a.rb": library, "work/a.ini": "" });
    const [packages, cwd] = [`${space.project}/gems`, `${space.project}/work`];
    const options = { packages, cwd, access: { env: { RUBYLIB: packages }, read: [cwd] } };
    await using tool = await load("ruby", 'require "a"\ndef main() EARLY end', options);
    assert.equal(await tool.result(), !changing.includes(code), code);
  }
});

test("DATA holds the text after __END__, in every call", async () => {
  const source = "A = <<TEXT\n__END__\nTEXT\ndef main() DATA.read end\n__END__\né\nb\n";
  await using tool = await load("ruby", source);
  assert.deepEqual([await tool.result(), await tool.result()], ["é\nb\n", "é\nb\n"]);
});
