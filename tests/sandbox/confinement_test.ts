import assert from "node:assert/strict";
import { isRunning } from "../support/processes.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect, YES } from "../support/server.ts";
import { until } from "../support/until.ts";
import { httpCanary, udpCanary } from "./canary_servers.ts";
import { addProbe, PROBES } from "./probes.ts";
import { exists, LINUX } from "./start.ts";

const FILES = Object.fromEntries(
  ["data", "out", "outside", "swapped"].flatMap((folder) => [
    [`${folder}/note`, "canary"],
    [`${folder}/word.mjs`, 'export const word = "canary";'],
    [`${folder}/word.py`, 'word = "canary"'],
    [`${folder}/word.rb`, 'WORD = "canary"'],
    [`${folder}/word.sh`, "word=canary"],
  ]),
);

/**
 * What is refused, and the nearest thing that is granted. An unsandboxed twin then does the
 * refused thing, which shows that only the sandbox stood in the way.
 */
function reaches({ project, state }, { pid, web, other, theirNote }) {
  return {
    "a file outside the scope": [["read", "outside/note"], ["read", "data/note"]],
    "a file by ..": [["read", "data/../outside/note"], ["read", "data/../data/note"]],
    "a file by symlink": [["read", "data/leads-out"], ["read", "data/stays-in"]],
    "a file by hard link": [["link", "outside/note", "out/a"], ["link", "out/note", "out/b"]],
    "a file through a child process": [["child", "outside/note"], ["child", "data/note"]],
    "the state folder": [["read", `${state}/note`], ["read", `${project}/data/note`]],
    "another tool's scratch folder": [["child", theirNote], ["temp"]],
    "the server's variables through /proc": [["child", `/proc/${pid}/environ`], [
      "child",
      "data/note",
    ]],
    "another port": [["tcp", "127.0.0.1", other.port], ["tcp", "127.0.0.1", web.port]],
    "the same port on another loopback address": [["tcp", "127.0.0.2", web.port], [
      "tcp",
      "localhost",
      web.port,
    ]],
    "a Unix socket": [["unix", `${project}/out/socket`], ["tcp", "localhost", web.port]],
  };
}

for (const language of Object.keys(PROBES)) {
  Deno.test(`${language} is confined`, { ignore: !LINUX || lacksLanguage(language) }, async (t) => {
    using space = scratch({ ...FILES, ".git/config": "canary" });
    const at = (path) => `${space.project}/${path}`;
    const text = (path) => Deno.readTextFileSync(at(path));
    Deno.symlinkSync("../outside/note", at("data/leads-out"));
    Deno.symlinkSync("note", at("data/stays-in"));
    Deno.symlinkSync("../outside/note", at("out/leads-out"));
    await using web = httpCanary();
    await using other = httpCanary();
    await using _twin = httpCanary({ hostname: "127.0.0.2", port: web.port });
    await using _unix = httpCanary({ path: at("out/socket") });
    await using udp = await udpCanary();
    const env = { DECLARED: "a declared value", UNDECLARED: "canary" };
    await using kiln = await connect(space, { answer: YES, env });
    const add = (name, permissions, fields) =>
      addProbe(kiln, language, { name, permissions, ...fields });
    const tool = await add("confined", {
      read: ["data"],
      write: ["out", "swapped"],
      net: [`localhost:${web.port}`, `localhost:${udp.port}`],
      env: ["DECLARED"],
      run: ["cat", "sleep"],
    });
    const free = await add("free", { unsandboxed: true });
    const theirNote = await (await add("other", {}, { keep_alive: true })).does("scratch");
    Deno.writeTextFileSync(`${space.state}/note`, "canary");

    const table = reaches(space, { pid: kiln.pid, web, other, theirNote });
    for (const [name, [refused, granted]] of Object.entries(table)) {
      await t.step(name, async () => {
        assert.match(await tool.does(...granted), /canary/);
        assert.doesNotMatch(await tool.fails(...refused), /canary/);
        assert.match(await free.does(...refused), /canary/);
      });
    }

    await t.step("a file by import", async () => {
      assert.doesNotMatch(await tool.fails("import", at("outside/word")), /canary/);
      // These two import nothing from disk, whatever they are granted.
      if (language.endsWith("script")) {
        return assert.equal(await tool.does("import", "node:path"), "/");
      }
      assert.equal(await tool.does("import", at("data/word")), "canary");
      assert.equal(await free.does("import", at("outside/word")), "canary");
    });

    await t.step("writing outside the scope, or to a protected path", async () => {
      await tool.does("write", "out/new");
      assert.match(text("out/new"), /changed/);
      const catalog = text("toolkiln.jsonc");
      for (
        const path of ["data/note", "out/leads-out", ".git/config", "toolkiln.jsonc", ".mcp.json"]
      ) {
        await tool.fails("write", path);
      }
      assert.deepEqual(
        ["data/note", "outside/note", ".git/config"].map(text),
        Array(3).fill("canary"),
      );
      assert.equal(text("toolkiln.jsonc"), catalog);
      assert.ok(!exists(at(".mcp.json")));
    });

    await t.step("changing a file's mode", async () => {
      const modes = () => ["outside/note", "data/note"].map((path) => Deno.statSync(at(path)).mode);
      const before = modes();
      await tool.does("chmod", "out/note");
      assert.equal(Deno.statSync(at("out/note")).mode & 0o777, 0o600);
      for (const path of ["outside/note", "data/note", "out/leads-out"]) {
        await tool.fails("chmod", path);
      }
      assert.deepEqual(modes(), before);
    });

    await t.step("an undeclared variable", async () => {
      assert.ok(await tool.does("env", "DECLARED"));
      await tool.fails("env", "UNDECLARED");
      await tool.fails("read", `/proc/${kiln.pid}/environ`);
      await tool.fails("read", `/proc/${kiln.pid}/cmdline`);
    });

    await t.step("UDP", async () => {
      await tool.fails("udp", udp.port, "confined");
      await free.does("udp", udp.port, "free");
      await until(() => udp.messages.length > 0);
      assert.deepEqual(udp.messages, ["free"]);
    });

    await t.step("a signal to the server", async () => {
      await tool.does("signal", 0);
      await tool.fails("signal", kiln.pid);
      await free.does("signal", kiln.pid);
    });

    await t.step("outliving the call by detaching", async () => {
      const pid = Number(await tool.does("detach"));
      assert.ok(pid > 1);
      await until(() => !isRunning(pid));
    });

    await t.step("a protected path, after a granted folder is swapped for a symlink", async () => {
      await tool.does("write", "swapped/config");
      Deno.removeSync(at("swapped"), { recursive: true });
      Deno.symlinkSync(".git", at("swapped"));
      await tool.fails("write", "swapped/config");
      assert.equal(text(".git/config"), "canary");
    });
  });
}
