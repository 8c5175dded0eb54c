import assert from "node:assert/strict";
import { Watchdog } from "../../lib/sandbox/lifetime/watchdog.ts";
import { exists } from "../sandbox/start.ts";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";

const source = `import fs from "node:fs";
export function main({ folder = process.env.XDG_CACHE_HOME }) {
  fs.appendFileSync(folder + "/calls", "x");
  return { folder, calls: fs.readFileSync(folder + "/calls", "utf8").length };
}`;
const TOOL = { name: "t", language: "javascript", source, cache: true };

Deno.test("a cache lasts between servers and edits, is private, and goes with its tool", async () => {
  using space = scratch();
  {
    await using first = open(space);
    await first.grant(TOOL);
    await first.result("t");
  }
  await using kiln = open(space);
  await kiln.edit({ name: "t", source: `${source}\n// Edited.` }, YES);
  const { folder, calls } = await kiln.result("t");
  assert.equal(calls, 2);
  await kiln.grant({ ...TOOL, name: "other" });
  assert.equal((await kiln.result("other")).calls, 1);
  await assert.rejects(kiln.result("other", { folder }), /cannot be given it/);
  await kiln.remove("t");
  assert.ok(!exists(folder));
});

Deno.test("a cache carries nothing to other permissions, or to other code with a secret", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.secrets.set("TOKEN", "t0ken-value");
  await kiln.grant({ ...TOOL, permissions: { env: ["TOKEN"] } });
  await kiln.result("t");
  assert.equal((await kiln.result("t")).calls, 2);
  for (const edit of [{ source: `${source}\n// Edited.` }, { permissions: {} }]) {
    await kiln.edit({ name: "t", ...edit }, YES);
    assert.equal((await kiln.result("t")).calls, 1);
  }
});

Deno.test("a cache that passes its bound is reported", async () => {
  using space = scratch({ "big": "x".repeat(100_000) });
  const { promise, resolve: onExceeded } = Promise.withResolvers();
  const usage = () => Promise.resolve({ processes: 1, threads: 1, bytes: 0 });
  const watchdog = new Watchdog({ sampleMs: 15, usage }, {
    ...{ memoryMb: 1, processes: 1, scratch: space.home, scratchBytes: 50_000 },
    ...{ cache: space.project, cacheBytes: 50_000, onExceeded },
  });
  watchdog.setBusy(true);
  assert.equal(await promise, "cache");
  await watchdog.stop();
});
