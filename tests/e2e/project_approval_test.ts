import assert from "node:assert/strict";
import { cliIn } from "../cli/commands.ts";
import { reader } from "../kiln/tools.ts";
import { scratch } from "../support/scratch.ts";
import { connect } from "../support/server.ts";

Deno.test("the always box and toolkiln allow approve scopes until revoke --project", async () => {
  using space = scratch({ "data/a.txt": "A", "docs/b.txt": "B" });
  const cli = cliIn(space);
  const answer = { action: "accept", content: { approve: true, always: true } };
  await using kiln = await connect(space, { answer });
  await kiln.add(reader("first", { read: ["data"] }));
  assert.partialDeepStrictEqual(kiln.prompts[0].requestedSchema, {
    properties: { always: { type: "boolean", default: false } },
    required: ["approve"],
  });
  assert.deepEqual(await cli.json(["allow", "--allow-read=docs"]), {
    allowed: ["--allow-read=data,docs"],
  });
  await kiln.add(reader("second", { read: ["data", "docs"] }));
  assert.equal(await kiln.result("second", { path: "docs/b.txt" }), "B");
  assert.equal(kiln.prompts.length, 1);

  assert.match(await cli.ok(["revoke", "--project"]), /Revoked/);
  assert.match(await cli.ok(["allow"]), /Nothing is approved/);
  const { stderr } = await cli.expect(1, ["call", "second", "{}"]);
  assert.match(stderr, /is pending/);
});

Deno.test("a personal tool with a relative scope is added and called at the command line", async () => {
  const source = `/** Reads. */ export const main = () => Deno.readTextFileSync("a.txt");`;
  using space = scratch({ "a.txt": "A", "read.ts": source, "../other/a.txt": "other" });
  const cli = cliIn(space);
  await cli.ok(["add", "read.ts", "--personal", "--read", "a.txt"]);
  const elsewhere = ["read", "--project-dir", `${space.root}/other`];
  await cli.expect(1, ["call", ...elsewhere]);
  assert.equal(await cli.result([...elsewhere, "--allow-read"]), "other");
  assert.match(await cli.ok(["list"]), /read \(personal\) +pending/);
});
