import assert from "node:assert/strict";
import { cliIn, SQUARE } from "../cli/commands.ts";
import { DISTURBING } from "../cli/disturbing.ts";
import { scratch } from "../support/scratch.ts";

Deno.test("binary: TypeScript tools need no other runtime", async () => {
  using space = scratch({ "square.ts": SQUARE });
  const cli = cliIn(space);
  const env = { PATH: space.home };
  await cli.ok(["add", "square.ts"], { env });
  assert.equal(await cli.result(["square", '{"n": 7}'], { env }), 49);
  space.write("one.py", "def main():\n    return 1\n");
  assert.match((await cli.expect(1, ["add", "one.py"], { env })).stderr, /Python 3\.11.*nstall/);
});

Deno.test("binary: a project's own Deno and npm settings do not disturb it", async () => {
  using space = scratch({ ...DISTURBING, "square.ts": SQUARE });
  const cli = cliIn(space);
  const files = () => [...Deno.readDirSync(space.project)].map(({ name }) => name).sort();
  const before = files();
  await cli.ok(["add", "square.ts"]);
  const { stdout, stderr } = await cli.expect(0, ["call", "square", '{"n": 7}']);
  assert.deepEqual([stdout, stderr], ['{"result": 49}\n', ""]);
  assert.deepEqual(files(), [...before, "toolkiln.jsonc"].sort());
});
