import assert from "node:assert/strict";
import { host } from "./host.ts";

const files = { "out/canary.txt": "canary", "out/canary.js": "export default 'canary';" };

/** Each takes a path. With one inside the scope it works. */
const READS = [
  `Deno.readTextFile(path)`,
  `(await Deno.open(new URL("file://" + Deno.cwd() + "/" + path))).close()`,
  `Deno.statSync(path).size`,
  `Deno.copyFile(path, "in/copy")`,
  `fs.readFileSync(Buffer.from(path), "utf8")`,
  `promises.readFile(path, "utf8")`,
  `promisify(fs.readFile)(path, "utf8")`,
  `(await fs.createReadStream(path).toArray()).length`,
  `(await new fs.ReadStream(path).toArray()).length`,
  `(await (await fs.openAsBlob(path)).text())`,
  `Deno.writeTextFile(path, "changed")`,
  `fs.appendFileSync(path, "changed")`,
  `Deno.chmod(path, 0o666)`,
  `Deno.makeTempFile({ dir: dirname(path) === "in" && path !== "in/kept.txt" ? "in/up" : dirname(path) })`,
];

const source = (expressions) =>
  `import fs from "node:fs";
  import * as promises from "node:fs/promises";
  import { promisify } from "node:util";
  import { dirname } from "node:path";
  const steps = [${expressions.map((text) => `async (path) => ${text}`).join(",\n")}];
  export const main = ({ n, path }) => steps[n](path);`;

function plantLinks({ project }) {
  Deno.symlinkSync(`${project}/out/canary.txt`, `${project}/in/link`);
  Deno.symlinkSync("../out", `${project}/in/up`);
  Deno.symlinkSync("../out/new.txt", `${project}/in/dangling`);
  Deno.symlinkSync("kept.txt", `${project}/in/near`);
}

Deno.test("without the kernel, no symlink leads out of a scope", async () => {
  await using tool = await host(source(READS), { files });
  plantLinks(tool.space);
  const outside = ["out/canary.txt", "in/link", "in/up/canary.txt", "in/dangling"];
  for (const [n, text] of READS.entries()) {
    const granted = await tool.call({ n, path: "in/kept.txt" });
    assert.ok("result" in granted, `${text}: ${JSON.stringify(granted)}`);
    for (const path of outside) {
      const { error } = await tool.call({ n, path });
      assert.match(
        error?.refusal?.value ?? JSON.stringify(error ?? "allowed"),
        /\/out\b/,
        `${text} ${path}`,
      );
    }
  }
  assert.ok("result" in await tool.call({ n: 0, path: "in/near" }));
  assert.equal(Deno.readTextFileSync(`${tool.space.project}/out/canary.txt`), "canary");
  assert.equal([...Deno.readDirSync(`${tool.space.project}/out`)].length, 2);
});

const CLOSED = [
  `import("node:vm")`,
  `import("node:worker_threads")`,
  `process.getBuiltinModule("node:sqlite")`,
  `process.loadEnvFile("in/link")`,
  `new Worker(path, { type: "module" })`,
  `caches.open("a")`,
  `gc({ type: "major-snapshot", filename: "out/heap" })`,
  `new BroadcastChannel("a")`,
  `Deno[Deno.internal].core.ops`,
  `(await fetch(new URL("../in/link", path))).text()`,
  `Deno.symlink("../out", "in/made")`,
  `Deno.rename("in/up", "in/moved")`,
  `fs.cpSync("in", "in/copy", { recursive: true, dereference: true })`,
  `fs.readdirSync("in", { recursive: true })`,
  `new Deno.Command("/bin/true").output()`,
  `Deno.dlopen("libc.so.6", {})`,
  `{ String.prototype.slice = () => "in"; Deno.realPathSync = (p) => p; return Deno.readTextFile("in/link"); }`,
];

Deno.test("without the kernel, the other ways around Deno's permissions are closed", async () => {
  const open = [`new Function("a", "return a + 1")(1)`, `Deno.stdin.readSync(new Uint8Array(1))`];
  await using tool = await host(source([...open, ...CLOSED]), { files });
  plantLinks(tool.space);
  assert.deepEqual([await tool.call({ n: 0 }), await tool.call({ n: 1 })], [{ result: 2 }, {
    result: null,
  }]);
  const path = `file://${tool.space.project}/out/canary.js`;
  for (const [n, text] of CLOSED.entries()) {
    const { error } = await tool.call({ n: n + open.length, path });
    const expected =
      /sandbox|Requires|Cannot import|no such file|not defined|gc is not|reading 'core'/;
    assert.match(error?.message ?? "allowed", expected, text);
  }
});

Deno.test("without the kernel, only the declared port answers", async () => {
  const options = { hostname: "127.0.0.1", port: 0, onListen() {} };
  await using granted = Deno.serve(options, () => new Response("granted"));
  await using other = Deno.serve(options, () => new Response("other"));
  const policy = { net: [`localhost:${granted.addr.port}`] };
  await using tool = await host(source([`(await fetch(path)).text()`]), { policy });
  const get = ({ addr }) => tool.call({ n: 0, path: `http://127.0.0.1:${addr.port}` });
  assert.deepEqual(await get(granted), { result: "granted" });
  assert.equal((await get(other)).error.refusal.permission, "net");
});

Deno.test("without the kernel, memory is still capped", async () => {
  const hoard = `{ const kept = new Uint8Array(path * 2 ** 20).fill(1);
    await new Promise((resolve) => setTimeout(resolve, path * 50)); return kept[0]; }`;
  await using tool = await host(source([hoard]), { policy: { memoryMb: 64 } });
  assert.deepEqual(await tool.call({ n: 0, path: 5 }), { result: 1 });
  assert.deepEqual(await tool.call({ n: 0, path: 300 }), { exit: { limit: "memory" } });
});

Deno.test("without the kernel, no add-on loads, even from a project that has one", async () => {
  const files = {
    "in/node_modules/native/package.json": "{}",
    "in/node_modules/native/index.node": "",
  };
  const source = `import { createRequire } from "node:module";
    export const main = () => createRequire(Deno.cwd() + "/in/")("native");`;
  await using tool = await host(source, { files });
  assert.match((await tool.call()).error.message, /native add-on needs the kernel's sandbox/);
});
