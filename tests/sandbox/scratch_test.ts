import assert from "node:assert/strict";
import {
  emptyScratch,
  holdsMoreThan,
  makeScratch,
  removeScratch,
  scratchRoot,
} from "../../lib/sandbox/scratch.ts";
import { Watchdog } from "../../lib/sandbox/lifetime/watchdog.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { exists } from "./start.ts";

const posix = { ignore: Deno.build.os === "windows" };

Deno.test("a scratch folder is private, and is emptied of anything", posix, async () => {
  using space = scratch({ "kept/note": "canary" });
  const folder = await makeScratch();
  assert.ok(folder.startsWith(`${scratchRoot()}/`));
  assert.equal(Deno.statSync(folder).mode & 0o777, 0o700);
  const script = `mkdir -p locked/in .hidden/in ..odd; touch locked/in/a ./-rf "$(printf 'a\\377')"
    ln -s "$1" link; ln -s "$1" locked/link; chmod 000 locked/in locked
    deep=$(printf 'd/%.0s' {1..300}); mkdir -p "$deep"`;
  await new Deno.Command("bash", {
    args: ["-c", script, "bash", `${space.project}/kept`],
    cwd: folder,
  }).output();
  assert.ok(exists(`${folder}/d/d`));
  await emptyScratch(folder);
  assert.deepEqual([...Deno.readDirSync(folder)], []);
  assert.equal(Deno.readTextFileSync(`${space.project}/kept/note`), "canary");
  await removeScratch(folder);
  assert.ok(!exists(folder));
});

Deno.test("a scratch folder that grows past its bound is noticed", async () => {
  using space = scratch({ "a/b/c": "x".repeat(200_000) });
  assert.equal(await holdsMoreThan(space.project, 1_000_000), false);
  const { promise, resolve } = Promise.withResolvers();
  const tree = {
    sampleMs: 5,
    usage: () => Promise.resolve({ processes: 1, threads: 1, bytes: 0 }),
  };
  const bounds = { memoryMb: 1, processes: 1, scratch: space.project, scratchBytes: 100_000 };
  const watchdog = new Watchdog(tree, { ...bounds, onExceeded: resolve });
  watchdog.setBusy(true);
  assert.equal(await promise, "scratch");
  await watchdog.stop();
});

Deno.test(
  "a scratch folder goes with a server that dies before its tool starts",
  posix,
  async () => {
    const module = JSON.stringify(import.meta.resolve("../../lib/sandbox/scratch.ts"));
    const script = `console.log(await (await import(${module})).makeScratch());
    Deno.kill(Deno.pid, "SIGKILL");`;
    const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["eval", script] }).output();
    const folder = new TextDecoder().decode(stdout).trim();
    assert.match(folder, /toolkiln-scratch/);
    await until(() => !exists(folder));
  },
);
