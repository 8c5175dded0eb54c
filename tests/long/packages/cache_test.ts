import assert from "node:assert/strict";
import { join } from "node:path";
import { npmRegistry } from "../../support/registry_npm.ts";
import { scratch } from "../../support/scratch.ts";
import { until } from "../../support/until.ts";
import { installNpm, namesIn } from "./installing.ts";

const records = (space) =>
  namesIn(space.state, "packages").filter((name) => name.endsWith(".json"))
    .map((name) => join(space.state, "packages", name));

function age(space) {
  for (const path of records(space)) {
    const record = JSON.parse(Deno.readTextFileSync(path));
    Deno.writeTextFileSync(path, JSON.stringify({ ...record, at: 0 }));
  }
}

/** Holds every download until `release` is called. */
function holdDownloads(registry) {
  const { promise, resolve } = Promise.withResolvers();
  registry.hold = (path) => path.endsWith(".tgz") && promise;
  const count = () => registry.requests.filter((path) => path.endsWith(".tgz")).length;
  return { count, release: resolve, [Symbol.dispose]: resolve };
}

function installElsewhere(space, env) {
  const code = `
    import { installNpm } from ${JSON.stringify(import.meta.resolve("./installing.ts"))};
    const [space, env] = Deno.args.map((text) => JSON.parse(text));
    console.log(JSON.stringify(await installNpm(space, ["a"], { env })));`;
  const config = join(import.meta.dirname, "../../../deno.json");
  return new Deno.Command(Deno.execPath(), {
    args: ["eval", "--config", config, code, JSON.stringify(space), JSON.stringify(env)],
    stdout: "piped",
  }).spawn();
}

Deno.test("cached packages need no registry, with pins or without", async () => {
  using space = scratch();
  await using registry = npmRegistry([{ name: "a" }, { name: "b" }]);
  const { env } = registry;
  const first = await installNpm(space, ["a", "b"], { env });
  registry.requests.length = 0;
  assert.deepEqual(await installNpm(space, ["b", "a"], { env }), first);
  age(space);
  assert.deepEqual(await installNpm(space, ["a", "b"], { env, pinned: first.pinned }), first);
  assert.deepEqual(registry.requests, []);

  await registry.stop();
  assert.deepEqual(await installNpm(space, ["a", "b"], { env }), first);
});

Deno.test("a day later, specs without pins get newer versions and pins keep theirs", async () => {
  using space = scratch();
  await using registry = npmRegistry([{ name: "a" }]);
  const { env } = registry;
  const first = await installNpm(space, ["a"], { env });
  registry.publish({ name: "a", version: "1.1.0" });
  age(space);
  assert.deepEqual((await installNpm(space, ["a"], { env })).pinned, { a: "1.1.0" });
  assert.deepEqual(await installNpm(space, ["a"], { env, pinned: first.pinned }), first);

  Deno.removeSync(first.folder, { recursive: true });
  assert.deepEqual(await installNpm(space, ["a"], { env, pinned: first.pinned }), first);
  assert.ok(namesIn(first.folder, "node_modules").includes("a"));
});

Deno.test("of three servers installing at once, one is killed and two share a folder", async () => {
  using space = scratch();
  await using registry = npmRegistry([{ name: "a" }]);
  using downloads = holdDownloads(registry);
  const [killed, ...others] = [1, 2, 3].map(() => installElsewhere(space, registry.env));
  await until(() => downloads.count() === 3, "three downloads", 60_000);
  killed.kill("SIGKILL");
  await killed.output();
  assert.deepEqual(records(space), []);
  downloads.release();
  const [one, two] = await Promise.all(
    others.map(async (child) =>
      JSON.parse(new TextDecoder().decode((await child.output()).stdout))
    ),
  );
  assert.deepEqual(one, two);
  assert.deepEqual(namesIn(one.folder, "node_modules", "a"), ["index.js", "package.json"]);

  const work = join(space.state, "packages", "work");
  const [abandoned] = namesIn(work);
  Deno.utimeSync(join(work, abandoned), 0, 0);
  await installNpm(space, ["a@1"], { env: registry.env });
  assert.deepEqual(namesIn(work), []);
});

Deno.test("a cancelled install stops and leaves nothing", async () => {
  using space = scratch();
  await using registry = npmRegistry([{ name: "a" }]);
  using downloads = holdDownloads(registry);
  const cancel = new AbortController();
  const installing = installNpm(space, ["a"], { env: registry.env, signal: cancel.signal });
  await until(downloads.count, "a download", 60_000);
  cancel.abort();
  await assert.rejects(installing, { name: "AbortError" });
  assert.deepEqual(records(space), []);
  assert.deepEqual(namesIn(space.state, "packages", "work"), []);
});
