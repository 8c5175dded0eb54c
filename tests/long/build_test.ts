import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { SQUARE } from "../cli/commands.ts";
import { DISTURBING } from "../cli/disturbing.ts";

const CHECKOUT = new URL("../../", import.meta.url);
const ignore = Deno.build.os === "windows" || lacks("git") ||
  !existsSync(new URL(".git", CHECKOUT));

async function attempt(command, args, options) {
  const { code, stdout, stderr } = await new Deno.Command(command, { args, ...options }).output();
  return {
    code,
    stdout: new TextDecoder().decode(stdout),
    stderr: new TextDecoder().decode(stderr),
  };
}

async function succeed(...call) {
  const { code, stdout, stderr } = await attempt(...call);
  assert.equal(code, 0, stderr);
  return stdout;
}

// It builds what is committed, as a user's clone would.
Deno.test("the offline file, built in a clone that is then deleted", { ignore }, async (test) => {
  using space = scratch({ ...DISTURBING, "square.ts": SQUARE });
  const clone = join(space.root, "clone");
  const file = join(space.root, "my bin, é", "toolkiln");
  await succeed("git", ["clone", "--quiet", "--depth=1", CHECKOUT.href, clone]);
  await succeed(Deno.execPath(), ["task", "build:offline", "--output", file], { cwd: clone });
  Deno.removeSync(clone, { recursive: true });
  Deno.writeTextFileSync(join(space.home, "package.json"), DISTURBING["package.json"]);

  const cache = join(space.home, ".cache/toolkiln");
  const names = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name);
  const how = (env) => ({
    cwd: space.project,
    clearEnv: true,
    env: { ...space.env, PATH: "/none", ...env },
  });

  await test.step("first starts at once unpack one private copy", async () => {
    const outputs = await Promise.all([1, 2, 3].map(() => succeed(file, ["--version"], how())));
    for (const output of outputs) assert.match(output, /^toolkiln \d/);
    assert.equal(names(cache).length, 1);
    assert.equal(Deno.statSync(cache).mode & 0o777, 0o700);
  });

  await test.step("it runs tools in a project that has settings of its own", async () => {
    await succeed(file, ["add", "square.ts"], how({ NODE_OPTIONS: "--require ./missing.js" }));
    assert.equal(await succeed(file, ["call", "square", '{"n": 7}'], how()), '{"result": 49}\n');
  });

  await test.step("it registers its own path, and no tool may write to it or its cache", async () => {
    const { server } = JSON.parse(await succeed(file, ["install", "gemini", "--json"], how()));
    assert.deepEqual([server.command, server.args], [file, []]);
    for (const path of [file, join(cache, names(cache)[0], "cache")]) {
      const add = ["add", "square.ts", "--name=other", `--write=${path.replaceAll(",", ",,")}`];
      assert.match((await attempt(file, add, how())).stderr, /toolkiln itself|protected/i);
    }
  });

  await test.step("a damaged cache is replaced", async () => {
    Deno.removeSync(join(cache, names(cache)[0], "deno"));
    await succeed(file, ["--version"], how());
    assert.equal(names(cache).length, 1);
  });

  await test.step("with no home it uses the temp folder, but never through a link", async () => {
    const env = { HOME: "", TMPDIR: space.root };
    const fallback = join(space.root, `toolkiln-cache-${Deno.uid()}`);
    Deno.symlinkSync(cache, fallback);
    assert.match((await attempt(file, ["--version"], how(env))).stderr, /Set XDG_CACHE_HOME/);
    Deno.removeSync(fallback);
    await succeed(file, ["--version"], how(env));
    assert.equal(names(fallback).length, 1);
  });

  await test.step("a download that was cut short says so, and leaves nothing", async () => {
    Deno.truncateSync(file, 1_000_000);
    const { code, stderr } = await attempt(
      file,
      [],
      how({ XDG_CACHE_HOME: join(space.root, "new") }),
    );
    assert.deepEqual([code, /cut short/.test(stderr)], [2, true]);
    assert.deepEqual(names(join(space.root, "new/toolkiln")), []);
  });
});

Deno.test(
  "the release build names the offline one when it cannot download",
  { ignore },
  async () => {
    using space = scratch();
    const refuse = () => new Response(null, { status: 403 });
    await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, refuse);
    const env = { HTTPS_PROXY: `http://127.0.0.1:${proxy.addr.port}`, NO_PROXY: "", no_proxy: "" };
    // A system whose runtime is unlikely to be in Deno's cache already.
    const target = Deno.build.os === "darwin" ? "aarch64-unknown-linux-gnu" : "x86_64-apple-darwin";
    const args = ["task", "build", "--target", target, "--output", join(space.root, "toolkiln")];
    const { code, stderr } = await attempt(Deno.execPath(), args, {
      cwd: fileURLToPath(CHECKOUT),
      env,
    });
    assert.deepEqual([code, /run:\s+deno task build:offline/.test(stderr)], [1, true], stderr);
  },
);
