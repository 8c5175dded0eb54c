import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { lacks } from "../../support/runtimes.ts";
import { npmRegistry } from "../../support/registry_npm.ts";
import { scratch } from "../../support/scratch.ts";
import { failureOf, installNpm, namesIn, writeFile } from "./installing.ts";

const versionAt = (folder, ...names) =>
  JSON.parse(
    Deno.readTextFileSync(
      join(folder, ...names.flatMap((n) => ["node_modules", n]), "package.json"),
    ),
  ).version;

Deno.test("npm: a whole tree is installed and pinned, and a teammate gets the same", async () => {
  using space = scratch();
  using teammate = scratch();
  const canary = join(space.root, "canary");
  await using registry = npmRegistry([
    { name: "leaf", version: "1.0.0" },
    { name: "leaf", version: "2.0.0" },
    { name: "peer" },
    { name: "elsewhere", os: ["aix"] },
    { name: "smuggled" },
    {
      name: "@scope/top",
      dependencies: { leaf: "^1", renamed: "npm:leaf@^2" },
      peerDependencies: { peer: "*" },
      optionalDependencies: { elsewhere: "*", unpublished: "*" },
      scripts: { preinstall: `touch ${canary}`, postinstall: `touch ${canary}` },
    },
  ]);
  const specs = ["@scope/top", "leaf@latest"];
  const progress = [];
  const env = { ...registry.env, NPM_CONFIG_IGNORE_SCRIPTS: "false", NPM_CONFIG_DRY_RUN: "true" };
  const first = await installNpm(space, specs, { env, onProgress: (m) => progress.push(m) });
  assert.deepEqual(first.pinned, {
    "@scope/top": "1.0.0",
    elsewhere: "1.0.0",
    leaf: "1.0.0 || 2.0.0",
    peer: "1.0.0",
  });
  assert.ok(progress.includes("Downloading top-1.0.0"), progress.join());
  assert.ok(!existsSync(canary));

  registry.publish({ name: "leaf", version: "1.1.0" });
  registry.publish({ name: "leaf", version: "2.1.0" });
  const pinned = { ...first.pinned, smuggled: "1.0.0" };
  const second = await installNpm(teammate, specs, { env, pinned });
  assert.deepEqual(second.pinned, first.pinned);
  for (const { folder } of [first, second]) {
    const names = namesIn(folder, "node_modules").filter((name) => !name.startsWith("."));
    assert.deepEqual(names, ["@scope", "leaf", "peer", "renamed"]);
    assert.equal(versionAt(folder, "leaf"), "2.0.0");
    assert.equal(versionAt(folder, "@scope/top", "leaf"), "1.0.0");
  }
  assert.ok(!registry.requests.includes("/smuggled"));
});

Deno.test("npm: a pin that no longer fits is a failure that says what to do", async () => {
  using space = scratch();
  await using registry = npmRegistry([{ name: "a" }, { name: "a", version: "2.0.0" }]);
  assert.match(
    await failureOf(installNpm(space, ["a@^2"], { env: registry.env, pinned: { a: "1.0.0" } })),
    /a is pinned to 1\.0\.0.*does not satisfy "\^2".*delete the entry's "pinned"/,
  );
});

Deno.test("npm: nothing is fetched from an indirect URL, Git, path or workspace spec", async () => {
  using space = scratch({ "local/package.json": '{"name": "inner", "version": "1.0.0"}' });
  await using outside = npmRegistry();
  await using registry = npmRegistry();
  const { tarball } = outside.publish({ name: "inner" });
  const specs = [tarball, `git+${outside.url}/a.git`, `file:${space.project}/local`, "workspace:*"];
  for (const [at, inner] of specs.entries()) {
    registry.publish({ name: `outer${at}`, dependencies: { inner } });
    const message = await failureOf(installNpm(space, [`outer${at}`], { env: registry.env }));
    assert.match(message, new RegExp(`outer${at}.*not in a registry`));
  }
  assert.deepEqual(outside.requests, []);
  assert.deepEqual(registry.requests.filter((path) => path.endsWith(".tgz")), []);
});

Deno.test("npm: a failure says why, and leaves nothing behind", async () => {
  using space = scratch();
  const damaged = { integrity: `sha512-${"A".repeat(86)}==` };
  await using registry = npmRegistry([
    { name: "needy", dependencies: { absent: "*" } },
    { name: "damaged", dist: damaged },
    { name: "hopeful", optionalDependencies: { damaged: "*" } },
    { name: "unchecked", dist: { integrity: undefined } },
    { name: "local", dist: { tarball: `file://${space.root}/a.tgz` } },
  ]);
  for (
    const [spec, reason] of Object.entries({
      needy: /no package absent.*needed by needy/,
      "damaged@9": /No matching version found for damaged@9/,
      damaged: /does not match the registry's checksum/,
      hopeful: /download of damaged failed/,
      unchecked: /no checksum for unchecked@1\.0\.0/,
      local: /no HTTP address for local@1\.0\.0/,
    })
  ) assert.match(await failureOf(installNpm(space, [spec], { env: registry.env })), reason);
  assert.deepEqual(namesIn(space.state, "packages"), ["downloads", "work"]);
  assert.deepEqual(namesIn(space.state, "packages", "work"), []);
});

Deno.test("npm: the user's scopes and tokens apply, and a project's settings do not", async () => {
  using space = scratch();
  await using general = npmRegistry([{ name: "a" }]);
  await using own = npmRegistry([{ name: "@own/b" }], { authorization: "Bearer right-token" });
  await using projects = npmRegistry([{ name: "a" }]);
  for (const folder of [space.project, space.root]) {
    writeFile(folder, "package.json", "{}");
    writeFile(folder, ".npmrc", `registry=${projects.url}\n`);
  }
  writeFile(
    space.home,
    ".npmrc",
    `registry=${general.url}\n@own:registry=${own.url}\n${
      own.url.slice(5)
    }/:_authToken=\${TOKEN}\n`,
  );
  const specs = ["a", "@own/b"];
  const refused = await failureOf(installNpm(space, specs, { env: { TOKEN: "wrong-token" } }));
  assert.match(refused, /refused access.*\.npmrc/);
  assert.doesNotMatch(refused, /wrong-token/);

  const { folder } = await installNpm(space, specs, { env: { TOKEN: "right-token" } });
  assert.equal(versionAt(folder, "@own/b"), "1.0.0");
  assert.deepEqual(projects.requests, []);
});

Deno.test(
  "npm: the user's certificate authority applies",
  { ignore: lacks("openssl") },
  async () => {
    using space = scratch();
    const openssl = (words) =>
      new Deno.Command("openssl", { args: words.split(" "), cwd: space.root }).outputSync();
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    openssl(`${request} -subj /CN=authority -keyout ca.key -out ca.pem`);
    openssl(
      `${request} -subj /CN=registry -keyout key -out cert -CA ca.pem -CAkey ca.key ` +
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    const [key, cert] = ["key", "cert"].map((name) =>
      Deno.readTextFileSync(join(space.root, name))
    );
    await using registry = npmRegistry([{ name: "a" }], { tls: { key, cert } });
    assert.match(await failureOf(installNpm(space, ["a"], { env: registry.env })), /certificate/i);
    const env = { ...registry.env, NPM_CONFIG_CAFILE: join(space.root, "ca.pem") };
    assert.deepEqual((await installNpm(space, ["a"], { env })).pinned, { a: "1.0.0" });
  },
);

Deno.test("npm: the user's proxy applies", async () => {
  using space = scratch();
  await using registry = npmRegistry([{ name: "a" }]);
  // A plain proxy request names the whole URL, so a registry can play the proxy.
  await using proxy = npmRegistry([{ name: "a", version: "2.0.0" }]);
  const env = { ...registry.env, NPM_CONFIG_PROXY: proxy.url };
  assert.deepEqual((await installNpm(space, ["a"], { env })).pinned, { a: "2.0.0" });
  assert.deepEqual(registry.requests, []);
});
