import assert from "node:assert/strict";
import { join } from "node:path";
import { fileCatalog } from "../../lib/catalog/catalog.ts";
import { findProject } from "../../lib/project/project.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

function writer(space, { prefix = "t", count, state = space.state, setUp = "" }) {
  const deno = [Deno.execPath(), "run", "-A", join(import.meta.dirname, "writer.ts")];
  return new Deno.Command("sh", {
    args: ["-c", `${setUp} exec "$@"`, "sh", ...deno, space.project, prefix, String(count)],
    env: { TOOLKILN_HOME: state },
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

const saved = async (child) =>
  new TextDecoder().decode((await child.output()).stdout).match(/.+/g) ?? [];
const open = (space) =>
  fileCatalog(findProject({ projectDir: space.project }, (name) => space.env[name]));
const listing = (space) => [...Deno.readDirSync(space.project)].map(({ name }) => name).sort();

Deno.test("processes with different state folders lose nothing, and one add of a name wins", async () => {
  using space = scratch();
  const writers = ["a", "a", "b"].map((prefix, n) =>
    writer(space, { prefix, count: 20, state: space.state + n })
  );
  const names = (await Promise.all(writers.map(saved))).flat();
  assert.equal(names.length, 40);
  assert.deepEqual([...open(space).read().keys()], names.sort());
});

Deno.test("a killed writer leaves a whole catalog and a free lock", async () => {
  using space = scratch();
  const catalog = open(space);
  for (const prefix of ["a", "b"]) {
    const child = writer(space, { prefix, count: 2000 });
    await until(() => catalog.read().has(`${prefix}3`), "a few writes", 60_000);
    child.kill("SIGKILL");
    for (const name of await saved(child)) assert.ok(catalog.read().get(name).entry);
  }
  await catalog.locked(() => catalog.delete("a0"));
  assert.deepEqual(listing(space), [".git", "toolkiln.jsonc"]);
});

Deno.test("a write that runs out of room leaves the old catalog", async () => {
  const text = `// ${"x".repeat(2_000_000)}\n`;
  using space = scratch({ "toolkiln.jsonc": text });
  const { stderr } = await writer(space, { count: 1, setUp: "trap '' XFSZ; ulimit -f 1000;" })
    .output();
  assert.match(new TextDecoder().decode(stderr), /Cannot write .* The file is as it was/);
  assert.ok(Deno.readTextFileSync(space.catalog) === text);
  assert.deepEqual(listing(space), [".git", "toolkiln.jsonc"]);
});
