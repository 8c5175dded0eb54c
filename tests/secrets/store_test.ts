import assert from "node:assert/strict";
import { join } from "node:path";
import { findProject } from "../../lib/project/project.ts";
import { parseBinding } from "../../lib/secrets/parse_binding.ts";
import { Secrets } from "../../lib/secrets/store.ts";
import { scratch } from "../support/scratch.ts";

Deno.test("a linked worktree reads its own old secrets, and writes the main checkout's", async () => {
  using space = scratch();
  const mainCheckout = findProject({ projectDir: space.project }, (name) => space.env[name]);
  const alone = { ...mainCheckout, projectState: join(space.state, "projects", "linked") };
  const [main, before, linked] = [mainCheckout, alone, { ...alone, mainCheckout }]
    .map((project) => new Secrets(project));
  await main.set("KEY", "shared");
  assert.equal(linked.find("KEY").value, "shared");
  await before.set("KEY", "own");
  assert.equal(linked.find("KEY").value, "own");
  await linked.set("KEY", "new");
  assert.deepEqual([before.find("KEY"), main.find("KEY").value], [undefined, "new"]);
  assert.equal(await linked.remove("KEY"), true);
  assert.deepEqual(main.names(), []);
});

Deno.test("a binding is spelt one way, and one that could mean too much is refused", () => {
  assert.deepEqual(
    parseBinding({ hosts: ["API.Test:443"], methods: ["get"], paths: ["/v1/*"], fields: ["X-A"] }),
    { hosts: ["api.test:443"], methods: ["GET"], paths: ["/v1/"], fields: ["x-a"] },
  );
  const hosts = ["api.test"];
  const refusals = [
    [{ hosts: ["*"] }, /anywhere/],
    [{ hosts: ["https://api.test/v1"] }, /is a URL/],
    [{ hosts: [] }, /at least one/],
    [{ body: true }, /add --host/],
    [{ hosts, paths: ["/v1/../admin"] }, /not a path/],
    [{ hosts, methods: ["GET /"] }, /not an HTTP method/],
  ];
  for (const [given, message] of refusals) assert.throws(() => parseBinding(given), message);
});
