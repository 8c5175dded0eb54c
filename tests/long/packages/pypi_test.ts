import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { checkInstallable, install } from "../../../lib/packages/mod.ts";
import { findProgram } from "../../../lib/sandbox/programs.ts";
import { pypiRegistry } from "../../support/registry_pypi.ts";
import { lacks } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { failureOf, namesIn, writeFile } from "./installing.ts";

const python = (code, program = "python3") =>
  execFileSync(program, ["-c", code], { encoding: "utf8" }).trim();
const touching = (path) => `import pathlib; pathlib.Path(${JSON.stringify(path)}).touch()\n`;

/** A build backend whose wheel holds one module, with the `content` that recipe.py sets. */
const BACKEND = `
import json, zipfile
def get_requires_for_build_wheel(): return json.load(open("further.json"))
def build_wheel(folder):
    made = {"name": open("PKG-INFO").read().split()[3]}
    exec(open("recipe.py").read(), made)
    stem = made["name"] + "-1.0"
    with zipfile.ZipFile(f"{folder}/{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(made["name"] + ".py", made["content"])
        wheel.write("PKG-INFO", stem + ".dist-info/METADATA")
        wheel.writestr(stem + ".dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(stem + ".dist-info/RECORD", "")
    return stem + "-py3-none-any.whl"`;
const sourceOf = (recipe, { further = [] } = {}) => ({
  "pyproject.toml":
    `[build-system]\nrequires = ["backend (>=1); os_name != 'x'"]\nbuild-backend = "backend"`,
  "further.json": JSON.stringify(further),
  "recipe.py": recipe,
});

for (const installer of ["uv", "pip"]) {
  const ignore = lacks("python3") || (installer === "uv" && lacks("uv"));

  // The steps share a state folder, because pip takes seconds to set up in a new one.
  Deno.test(installer, { ignore }, async ({ step }) => {
    using space = scratch();
    await using registry = pypiRegistry();
    const canary = join(space.root, "canary");

    // The chosen interpreter has a package of its own that runs whenever it starts.
    const venv = join(space.project, ".venv");
    execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
    const path = join(venv, "bin", "python");
    const version = python("import platform; print(platform.python_version())", path);
    const site = python("import site; print(site.getsitepackages()[0])", path);
    writeFile(site, "hook.pth", touching(canary));
    writeFile(site, "starter.py", touching(canary));
    writeFile(site, "starter.start", "starter:pathlib.Path");

    const bin = join(space.root, "bin");
    Deno.mkdirSync(bin);
    const uv = installer === "uv" && findProgram("uv", Deno.env.get("PATH"));
    // A wrapper keeps a version manager's shim working, and shows that uv was the one used.
    const wrapper = `#!/bin/sh\n: > "${bin}/used"\nPATH="${
      Deno.env.get("PATH")
    }" exec "${uv}" "$@"`;
    if (uv) Deno.chmodSync(writeFile(bin, "uv", wrapper), 0o755);

    const add = (specs, { env = registry.env, by = install, ...options } = {}) =>
      by({
        registry: "pypi",
        specs,
        interpreter: { path, version, read: [] },
        state: space.state,
        env: { ...space.env, PATH: bin, ...env },
        ...options,
      });

    await step(
      "wheels are installed, compiled and pinned, and none of their code runs",
      async () => {
        registry.publish({ name: "Leaf-Name" });
        registry.publish({ name: "bonus" });
        registry.publish({
          name: "top",
          extras: ["more", "unused"],
          requires: [
            "leaf_name>=1",
            "bonus; extra == 'more'",
            `elsewhere @ ${registry.url}/elsewhere.zip ; sys_platform == 'aix'`,
            `unwanted @ ${registry.url}/unwanted.zip ; extra == 'unused'`,
          ],
          files: { "top.py": touching(canary), "top.pth": touching(canary), "template.py": "{% x" },
        });
        const progress = [];
        const { folder, pinned } = await add(["top[more]"], {
          env: { ...registry.env, PIP_NO_DEPS: "1", PIP_USER: "1", UV_REQUIRE_HASHES: "1" },
          onProgress: (message) => progress.push(message),
        });
        assert.deepEqual(pinned, { bonus: "1.0", "leaf-name": "1.0", top: "1.0" });
        assert.match(namesIn(folder, "__pycache__").join(), /leaf_name\..*\.pyc/);
        assert.match(progress.join(), installer === "uv" ? /Resolved 3/ : /Collecting bonus/);
        assert.equal(existsSync(join(bin, "used")), installer === "uv");
        assert.ok(!existsSync(canary));
      },
    );

    await step("pins hold versions, add nothing, and leave room for other systems", async () => {
      registry.publish({ name: "held", requires: ["unpinned"] });
      registry.publish({ name: "held", version: "2.0" });
      registry.publish({ name: "unpinned" });
      registry.publish({ name: "smuggled" });
      const pinned = { held: "1.0", smuggled: "1.0" };
      const installed = await add(["held"], { pinned });
      assert.deepEqual(installed.pinned, { held: "1.0", unpinned: "1.0" });
      assert.ok(!registry.requests.join().includes("smuggled"));

      registry.requests.length = 0;
      assert.deepEqual(await add(["held"], { pinned }), installed);
      assert.deepEqual(registry.requests, []);
      assert.match(await failureOf(add(["held>=2"], { pinned })), /held==1\.0[^]*"pinned"/);
    });

    await step("the installer builds nothing, and fetches no direct URL", async () => {
      await using outside = pypiRegistry();
      registry.publish({ name: "source", source: { "setup.py": touching(canary) } });
      const env = { ...registry.env, PIP_NO_BINARY: ":all:", UV_NO_BINARY: "1" };
      assert.match(
        await failureOf(add(["source"], { env, wheelsOnly: true })),
        /source[^]*Only wheels/,
      );

      const urls = [
        outside.publish({ name: "inner", source: { "setup.py": touching(canary) } }),
        outside.publish({ name: "inner" }),
        `git+${outside.url}/inner.git`,
        `file://${dirname(writeFile(space.root, "inner", "setup.py", touching(canary)))}`,
      ];
      for (const [at, url] of urls.entries()) {
        registry.publish({ name: `outer${at}`, requires: [`inner @ ${url}`] });
        assert.match(await failureOf(add([`outer${at}`])), /inner[^]*never fetched/);
      }
      assert.deepEqual(outside.requests, []);
      assert.ok(!existsSync(canary));
    });

    await step("a source package is built with nothing of the user's", async () => {
      await using own = pypiRegistry([], { authorization: `Basic ${btoa("me:canary-word")}` });
      const index = own.index.replace("//", "//me:canary-word@");
      const conf = writeFile(space.root, "private", "pip.conf", `[global]\nindex-url = ${index}`);
      const closed = [
        conf,
        writeFile(space.project, "a", "canary"),
        writeFile(site, "b", "canary"),
      ];
      const spy = `
import glob, os, pathlib, urllib.request
import further
seen = [further.ID, dict(os.environ), open("pyproject.toml").read()]
for attempt in [
    *(pathlib.Path(path).read_text for path in ${JSON.stringify(closed)}),
    *(pathlib.Path(path).read_text for path in ["../../uv.toml", "../../pip.log"]),
    pathlib.Path(${JSON.stringify(canary)}).touch,
    lambda: open(further.__file__, "a"),
    lambda: urllib.request.urlopen("${own.url}/reached"),
]:
    try: seen.append(f"allowed {attempt()}")
    except OSError: pass
content = repr(seen)`;
      own.publish({ name: "backend", files: { "backend.py": BACKEND } });
      own.publish({ name: "further", source: sourceOf(`content = 'ID = "built in turn"'`) });
      own.publish({ name: "spy", source: sourceOf(spy, { further: ["further"] }) });
      own.publish({ name: "needs-spy", requires: ["spy"] });
      const env = { PIP_CONFIG_FILE: conf, SOME_KEY: "canary" };
      const { folder, pinned } = await add(["needs-spy"], { env, project: space.project });
      assert.deepEqual(pinned, { "needs-spy": "1.0", spy: "1.0" });
      const seen = Deno.readTextFileSync(join(folder, "spy.py"));
      assert.match(seen, /built in turn[^]*build-backend/);
      assert.doesNotMatch(seen, /canary|allowed/);
      assert.ok(!existsSync(canary) && !own.requests.includes("/reached"));
    });

    // Builds go the same way with either installer, so one of them is enough for this.
    if (uv) {
      await step("a build that fails, or asks for too much, says why", async () => {
        registry.publish({ name: "backend", files: { "backend.py": BACKEND } });
        const inner = `inner @ ${registry.url}/inner.zip`;
        for (
          const [name, source, reason] of [
            [
              "raises",
              sourceOf(`raise SystemExit("no compiler")`),
              /raises has no wheel[^]*no compiler/,
            ],
            ["reaches", sourceOf("", { further: [inner] }), /needs "inner @ .*never fetched/],
            ["poses", sourceOf(`name = "bonus"; content = ""`), /made no wheel of that package/],
          ]
        ) {
          registry.publish({ name, source });
          assert.match(await failureOf(add([name])), reason);
        }
        assert.ok(!registry.requests.includes("/inner.zip"));
      });
    }

    await step("a conflict is reported, and no old release is built to avoid it", async () => {
      registry.publish({ name: "backend", files: { "backend.py": BACKEND } });
      registry.publish({ name: "clash", version: "1.0", source: sourceOf(`content = ""`) });
      registry.publish({ name: "clash", version: "2.0", requires: ["held<2"] });
      assert.match(await failureOf(add(["clash", "held>=2"])), /clash[^]*Check the names/);
    });

    await step("a check refuses only what is sure to fail, and downloads nothing", async () => {
      const check = (specs, env) => add(specs, { by: checkInstallable, env });
      registry.requests.length = 0;
      await check(["held>=1.0", "source"]);
      await check(["absent"], {
        PIP_INDEX_URL: "http://127.0.0.1:0/simple",
        PIP_RETRIES: "0",
        UV_HTTP_RETRIES: "0",
      });
      assert.match(await failureOf(check(["held", "absent"])), /absent[^]*Check the names/);
      if (uv) assert.match(await failureOf(check(["held>=9"])), /held>=9/);
      assert.doesNotMatch(registry.requests.join(), /\/files\//);
    });

    await step("a missing or damaged package is named", async () => {
      assert.match(await failureOf(add(["absent"])), /absent[^]*Check the names/);
      registry.publish({ name: "damaged", sha256: "0".repeat(64) });
      assert.match(await failureOf(add(["damaged"])), /hash/i);
      assert.deepEqual(namesIn(space.state, "packages", "work"), []);
    });

    await step("either installer's user settings apply, and a project's do not", async () => {
      await using projects = pypiRegistry();
      writeFile(venv, "pip.conf", `[global]\nindex-url = ${projects.index}\n`);
      for (const folder of [space.project, space.root]) {
        writeFile(folder, "pyproject.toml", '[project]\nname = "a"\nversion = "1"\n');
        writeFile(folder, "uv.toml", `index-url = "${projects.index}"\n`);
      }
      const files = {
        "pip/pip.conf": `\ufeff[global]\r\nindex_url = ${registry.index}\r\nno-deps = yes\r\n`,
        "uv/uv.toml": `[[index]]\nurl = "${registry.index}"\ndefault = true\n[pip]\nno-deps = true`,
      };
      for (const [file, text] of Object.entries(files)) {
        const name = `from-${dirname(file)}`;
        registry.publish({ name, requires: ["bonus"] });
        const written = writeFile(space.home, ".config", file, text);
        assert.deepEqual((await add([name], { env: {} })).pinned, { bonus: "1.0", [name]: "1.0" });
        Deno.removeSync(written);
      }
      assert.deepEqual(projects.requests, []);
    });

    await step("the user's uv.toml cannot change what an install does", async () => {
      registry.publish({ name: "choice", requires: ["bonus"] });
      registry.publish({ name: "choice", version: "2.0", requires: ["bonus"] });
      const settings = `index-url = "${registry.index}"\nresolution = "lowest"\n` +
        '[pip]\nno-deps = true\nno-binary = ["source"]\n';
      const written = writeFile(space.home, ".config", "uv", "uv.toml", settings);
      for (const [at, env] of [{}, { UV_CONFIG_FILE: written }].entries()) {
        assert.match(
          await failureOf(add(["source"], { env, wheelsOnly: true })),
          /source[^]*Only wheels/,
        );
        assert.doesNotMatch(registry.requests.join(), /source-1\.0\.tar\.gz/);
        const { pinned } = await add([`choice>=0.${at}`], { env });
        assert.deepEqual(pinned, { bonus: "1.0", choice: "2.0" });
      }
      Deno.removeSync(written);
    });

    await step("pip's extra index is searched as pip searches it", async () => {
      await using extra = pypiRegistry([{ name: "on-both", version: "1.0" }]);
      registry.publish({ name: "on-both", version: "2.0" });
      registry.publish({ name: "newer-there", version: "1.0" });
      extra.publish({ name: "newer-there", version: "3.0" });
      const settings = `[global]\nindex-url = ${registry.index}\nextra-index-url = ${extra.index}`;
      const env = { PIP_CONFIG_FILE: writeFile(space.root, "settings", "pip.conf", settings) };
      const { pinned } = await add(["on-both", "newer-there"], { env });
      assert.deepEqual(pinned, { "newer-there": "3.0", "on-both": "2.0" });
    });

    await step("a folder of wheels is found from the uv.toml that names it", async () => {
      const url = registry.publish({ name: "local" });
      const wheel = writeFile(space.root, "settings", "wheels", basename(url), "");
      Deno.writeFileSync(wheel, await (await fetch(url)).bytes());
      const settings = 'no-index = true\n[pip]\nfind-links = ["wheels"]\n';
      const env = { UV_CONFIG_FILE: writeFile(space.root, "settings", "uv.toml", settings) };
      assert.deepEqual((await add(["local"], { env })).pinned, { local: "1.0" });
    });

    await step("credentials are used, and never shown", async () => {
      const authorization = `Basic ${btoa("me:right-word")}`;
      await using own = pypiRegistry([{ name: "private" }], { authorization });
      const as = (password) => ({ PIP_INDEX_URL: own.index.replace("//", `//me:${password}@`) });
      const shown = [];
      const onProgress = (message) => shown.push(message);
      shown.push(await failureOf(add(["private"], { env: as("wrong-word"), onProgress })));
      assert.match(shown.at(-1), /401/);
      const { pinned } = await add(["private"], { env: as("right-word"), onProgress });
      assert.deepEqual(pinned, { private: "1.0" });
      assert.doesNotMatch(shown.join(), /-word/);
    });
  });
}
