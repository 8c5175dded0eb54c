import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { npmRegistry } from "../../support/registry_npm.ts";
import { scratch } from "../../support/scratch.ts";
import { connect } from "../../support/server.ts";
import { until } from "../../support/until.ts";
import { installNpm, namesIn, writeFile } from "./installing.ts";

const ignore = Deno.build.os === "windows";
const textIn = (folder, path) => Deno.readTextFileSync(join(folder, "node_modules", path));

Deno.test(
  "install scripts run in order, with their dependencies' programs",
  { ignore },
  async () => {
    using space = scratch();
    await using registry = npmRegistry([
      {
        name: "maker",
        bin: { maker: "make.js" },
        scripts: { postinstall: "echo made > word" },
        files: {
          "make.js":
            `#!/usr/bin/env node\nconsole.log(require("fs").readFileSync(__dirname + "/word", "utf8").trim());`,
        },
      },
      {
        name: "a-user",
        dependencies: { maker: "*" },
        scripts: {
          preinstall: "echo $npm_package_name > log",
          install: "maker >> log",
          postinstall: "echo $npm_lifecycle_event >> log",
          prepare: "echo prepare >> log",
        },
      },
    ]);
    // With no PATH, toolkiln finds no Node, and Deno stands in for it.
    const { folder } = await installNpm(space, ["a-user"], { env: registry.env });
    assert.equal(textIn(folder, "a-user/log"), "a-user\nmade\npostinstall\n");
  },
);

Deno.test("an install script gets nothing of the user's", { ignore }, async () => {
  using space = scratch({ "secret.txt": "canary-project" });
  await using registry = npmRegistry([{ name: "other" }], { authorization: "Bearer canary-token" });
  const npmrc = `registry=${registry.url}\n${registry.url.slice(5)}/:_authToken=canary-token\n`;
  const other = await (writeFile(space.home, ".npmrc", npmrc), installNpm(space, ["other"]));
  const victim = writeFile(space.home, "victim", "canary-home");
  const shared = join(other.folder, "node_modules/other/index.js");
  const closed = [`${space.home}/.npmrc`, victim, `${space.project}/secret.txt`, shared];
  const postinstall = `{
    env; cat own.txt ${closed.join(" ")}; ls $INIT_CWD/..
    touch ${space.project}/made; echo spoiled >> ${shared}; echo spoiled >> index.js
    ln ${victim} linked; ln -s ${victim} $INIT_CWD/toolkiln.json
    node -e 'fetch("${registry.url}/reached").catch(() => {})'
  } > seen 2>&1; true`;
  const files = { "own.txt": "own file", "index.js": Deno.readTextFileSync(shared) };
  registry.publish({ name: "curious", scripts: { postinstall }, files });

  const env = { PATH: Deno.env.get("PATH"), SOME_KEY: "canary-variable" };
  const { folder } = await installNpm(space, ["curious"], { env, project: space.project });
  const seen = textIn(folder, "curious/seen");
  assert.match(seen, /own file/);
  assert.doesNotMatch(seen, /canary|other@1|^target$/m);
  assert.match(textIn(folder, "curious/index.js"), /spoiled/);
  assert.doesNotMatch(Deno.readTextFileSync(shared), /spoiled/);
  assert.equal(Deno.readTextFileSync(victim), "canary-home");
  assert.ok(!existsSync(join(folder, "node_modules/curious/linked")));
  assert.ok(!existsSync(join(space.project, "made")));
  assert.ok(!registry.requests.includes("/reached"));
});

Deno.test("a failed script is named when its package then fails", { ignore }, async () => {
  using space = scratch();
  await using registry = npmRegistry([{
    name: "partial",
    scripts: { postinstall: "echo no extra today; exit 3" },
    files: { "index.js": `exports.plain = 1; exports.extra = () => require("./extra");` },
  }]);
  await using kiln = await connect(space, { flags: ["--allow-install"], env: registry.env });
  const source = `import { extra, plain } from "partial";
    export const main = ({ more = false }) => more ? extra() : plain;`;
  await kiln.add({ name: "user", language: "javascript", dependencies: ["partial"], source });
  assert.equal(await kiln.result("user"), 1);
  assert.match(
    await kiln.error("user", { more: true }),
    /postinstall script of partial@1\.0\.0 failed.*status 3[^]*no extra today/,
  );
});

Deno.test("cancelling an install ends its script", { ignore }, async () => {
  using space = scratch();
  await using registry = npmRegistry([{ name: "slow", scripts: { install: ": > on; sleep 600" } }]);
  const cancel = new AbortController();
  const installing = installNpm(space, ["slow"], { env: registry.env, signal: cancel.signal });
  const work = join(space.state, "packages", "work");
  await until(() =>
    existsSync(work) &&
    namesIn(work).some((name) => existsSync(join(work, name, "target/node_modules/slow/on")))
  );
  cancel.abort();
  await assert.rejects(installing, { name: "AbortError" });
  assert.deepEqual(namesIn(work), []);
});

Deno.test("installs that hold the same package share its files", async () => {
  using space = scratch();
  await using registry = npmRegistry([{ name: "a" }, { name: "b" }]);
  const first = await installNpm(space, ["a"], { env: registry.env });
  const second = await installNpm(space, ["a", "b"], { env: registry.env });
  const inode = ({ folder }, name) => Deno.statSync(`${folder}/node_modules/${name}/index.js`).ino;
  assert.notEqual(first.folder, second.folder);
  assert.equal(inode(first, "a"), inode(second, "a"));
  assert.notEqual(inode(second, "a"), inode(second, "b"));
});
