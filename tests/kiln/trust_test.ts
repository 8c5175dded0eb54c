import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Failure } from "../../lib/errors/failure.ts";
import { tool } from "../support/entries.ts";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { editCatalog, reader, user, writeCatalog } from "./tools.ts";

const CLONED = tool("cloned", `return "CANARY";`, { description: "CANARY" });

/** All that an agent gets to see of an operation. */
async function seen(operation) {
  try {
    return JSON.stringify(await operation()) ?? "";
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return error.message;
  }
}

Deno.test("a cloned entry is hidden and does not run, whatever the agent does", async () => {
  using space = scratch();
  writeCatalog(space, [CLONED]);
  await using kiln = open(space, { standing: { read: true, install: true } });
  for (
    const operation of [
      () => kiln.tools(),
      () => kiln.search("CANARY"),
      () => kiln.schemaOf("cloned"),
      () => kiln.view("cloned"),
      () => kiln.call("cloned", {}),
      () =>
        kiln.add(tool("caller", `return context.call("cloned", {});`, {
          permissions: { tools: ["cloned"] },
        })),
      () => kiln.call("caller", {}),
      () => kiln.edit({ name: "cloned", edits: [{ old: "return", new: "return +" }] }),
      () => kiln.edit({ name: "cloned", language: "python", examples: [{ arguments: {} }] }),
      () => kiln.restore("cloned"),
      () => kiln.view("cloned", 1),
      () => kiln.remove("cloned"),
      () => kiln.restore("cloned"),
      () => kiln.test("cloned"),
    ]
  ) assert.doesNotMatch(await seen(operation), /CANARY/, String(operation));
  assert.equal(kiln.tool("cloned").state, "pending");
  const yes = user("approved");
  assert.equal(await kiln.result("cloned", {}, yes), "CANARY");
  assert.ok(yes.requests[0].showCode);
  assert.equal(await kiln.result("caller"), "CANARY");
  await kiln.revoke("cloned");
  assert.equal(kiln.tool("cloned").entry, undefined);
});

Deno.test("trust goes by content: comments do not count, and a hand edit does", async () => {
  using space = scratch({ "data/a.txt": "A" });
  await using kiln = open(space);
  await kiln.add(reader("read", { read: ["data"] }), YES);
  let heard = 0;
  kiln.onChange(() => heard++);
  editCatalog(space, `"name"`, `/* mine */\n\n"name"`);
  assert.equal(kiln.tool("read").state, "ready");
  editCatalog(space, "return", "return 'edited ' +");
  await until(() => heard === 1);
  assert.equal(kiln.tool("read").state, "pending");
  await using flagged = open(space, { trustCatalog: true });
  assert.equal(flagged.tool("read").state, "pending", "the old approval is not for this code");

  const request = await kiln.request("read");
  assert.doesNotMatch(request.before.source, /edited/);
  const text = Deno.readTextFileSync(space.catalog);
  await kiln.approve(request);
  assert.equal(await kiln.result("read", { path: "data/a.txt" }), "edited A");
  assert.equal(Deno.readTextFileSync(space.catalog), text);
});

Deno.test("--trust-catalog runs what was cloned, for as long as it is given", async () => {
  using space = scratch();
  const source = "export function main({ n }: { n: number }) { return n + 1; }";
  writeCatalog(space, [CLONED, { name: "bare", description: "B", language: "typescript", source }]);
  const text = Deno.readTextFileSync(space.catalog);
  await using flagged = open(space, { trustCatalog: true });
  assert.equal(await flagged.result("cloned"), "CANARY");
  assert.deepEqual((await flagged.schemaOf("bare")).required, ["n"]);
  assert.equal(await flagged.result("bare", { n: 1 }), 2);
  assert.equal(Deno.readTextFileSync(space.catalog), text);
  await flagged.edit({ name: "cloned", timeout_ms: 5000 });
  await using plain = open(space);
  assert.deepEqual(plain.tools().map(({ state }) => state), ["pending", "pending"]);
  assert.equal((await plain.edit(tool("cloned", "return 1;"))).state, "ready");
});

Deno.test("no sequence of changes and hand edits gains a scope without the user", async () => {
  const name = fc.constantFrom("a", "b");
  const permissions = fc.constantFrom({}, { read: ["data"] }, { read: ["private"] }, {
    tools: ["a"],
  });
  const step = fc.tuple(
    fc.constantFrom("add", "edit", "remove", "restore", "hand"),
    name,
    permissions,
    fc.integer({ min: 1, max: 3 }),
  );
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 4, maxLength: 8 }),
    async (steps) => {
      using space = scratch({ "data/a.txt": "A", "private/b.txt": "B" });
      await using kiln = open(space, { actor: "user" });
      await kiln.add(reader("a", { read: ["data"] }));
      await kiln.approve(await kiln.request("a"));
      let approved = true;
      for (const [action, name, permissions, revision] of steps) {
        await seen(
          {
            add: () => kiln.add(reader(name, permissions)),
            edit: () => kiln.edit({ name, permissions }),
            remove: () => kiln.remove(name),
            restore: () => kiln.restore(name, revision),
            hand: () =>
              writeCatalog(space, [
                reader("a", { read: ["data"] }, { timeout_ms: 999 }),
                reader("b", permissions),
              ]),
          }[action],
        );
        if (action === "remove" && name === "a") approved = false;
        for (const { name, state, entry } of kiln.tools()) {
          if (state !== "ready" || !entry.permissions?.read) continue;
          assert.deepEqual([name, entry.permissions.read, approved], ["a", ["data"], true]);
          assert.equal(entry.timeout_ms, undefined);
        }
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 25 });
});
