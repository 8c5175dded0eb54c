import assert from "node:assert/strict";
import { npmRegistry } from "../../support/registry_npm.ts";
import { lacks } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import { connect } from "../../support/server.ts";
import { writeFile } from "./installing.ts";

/** It counts in a static variable, and opens files with no word to Deno. */
const COUNTER = `#include <node_api.h>
  #include <stdio.h>
  static int count;
  static napi_value next(napi_env env, napi_callback_info info) {
    napi_value result;
    napi_create_int32(env, ++count, &result);
    return result;
  }
  static napi_value opens(napi_env env, napi_callback_info info) {
    size_t one = 1;
    napi_value given, result;
    char path[4096];
    napi_get_cb_info(env, info, &one, &given, NULL, NULL);
    napi_get_value_string_utf8(env, given, path, sizeof path, NULL);
    napi_get_boolean(env, fopen(path, "r") != NULL, &result);
    return result;
  }
  NAPI_MODULE_INIT() {
    napi_property_descriptor all[] = {
      {.utf8name = "next", .method = next, .attributes = napi_enumerable},
      {.utf8name = "opens", .method = opens, .attributes = napi_enumerable},
    };
    napi_define_properties(env, exports, 2, all);
    return exports;
  }`;
const GYP = JSON.stringify({ targets: [{ target_name: "counter", sources: ["counter.c"] }] });
const counter = (name, source) => ({
  name,
  files: {
    "binding.gyp": GYP,
    "counter.c": source,
    "index.js": `module.exports = require("./build/Release/counter");`,
  },
});

const ignore = Deno.build.os === "windows" || ["node", "make", "cc"].some(lacks);

Deno.test("an add-on that node-gyp builds", { ignore }, async ({ step }) => {
  using space = scratch({ "granted.txt": "", "other.txt": "" });
  await using registry = npmRegistry([
    counter("counter", COUNTER),
    counter("broken", "#error the sources are broken"),
    { name: "plain" },
  ]);
  const flags = ["--allow-install", "--allow-read"];
  await using kiln = await connect(space, { flags, env: registry.env });
  const add = (name, source, more) =>
    kiln.add({ name, language: "javascript", dependencies: ["counter"], source, ...more });
  const counting = `import { next } from "counter"; export const main = () => [next(), next()];`;

  await step("starts each call anew, unless the tool is kept alive", async () => {
    await add("fresh", counting);
    for (let i = 0; i < 3; i++) assert.deepEqual(await kiln.result("fresh"), [1, 2]);
    await add("kept", counting, { keep_alive: true });
    assert.deepEqual([await kiln.result("kept"), await kiln.result("kept")], [[1, 2], [3, 4]]);
  });

  await step("is held to the tool's scopes", async () => {
    const paths = ["granted.txt", "other.txt", writeFile(space.home, "canary", "")];
    const source = `import { opens } from "counter";
      export const main = () => [...${JSON.stringify(paths)}.map(opens), typeof Deno.dlopen];`;
    await add("opener", source, { permissions: { read: ["granted.txt"] } });
    assert.deepEqual(await kiln.result("opener"), [true, false, false, "undefined"]);
  });

  await step("costs a process only in the calls that load it", async () => {
    await add("unused", `export const main = () => Deno.pid;`);
    const pids = new Set();
    for (let i = 0; i < 12; i++) pids.add(await kiln.result("unused"));
    assert.ok(pids.size < 12);
  });

  await step("gives other tools no native code", async () => {
    const source = `export const main = () => Deno.permissions.querySync({ name: "ffi" }).state;`;
    await add("plain", source, { dependencies: ["plain"] });
    assert.notEqual(await kiln.result("plain"), "granted");
  });

  await step("fails the install if it does not compile", async () => {
    const entry = { name: "b", description: "B", language: "javascript", dependencies: ["broken"] };
    const error = await kiln.error("add_tool", { ...entry, source: "export const main = () => 1" });
    assert.match(error, /install script of broken@1\.0\.0 failed[^]*the sources are broken/);
  });
});
