import assert from "node:assert/strict";
import { host } from "./host.ts";

/** A way to leave something behind, and an expression that shows it. */
const LEFT = [
  [`globalThis[Symbol.for("left")] = 1`, `globalThis[Symbol.for("left")]`],
  [`Object.prototype.get = () => {}`, `typeof {}.get`],
  [`Array.prototype.push = null`, `typeof [].push`],
  [`Promise.prototype.then = () => {}`, `Promise.prototype.then.name`],
  [`new URLSearchParams().keys().next.left = 1`, `new URLSearchParams().keys().next.left`],
  [
    `Buffer.from("le" + "ft".repeat(3))`,
    `Buffer.from(Buffer.from("a").buffer).includes("le" + "ft".repeat(3))`,
  ],
  [`Deno.stdout.writable.getWriter()`, `Deno.stdout.writable.locked`],
  [`Deno.exitCode = 3`, `Deno.exitCode`],
  [`Deno.env.set("LEFT", "1")`, `Deno.env.get("LEFT")`],
  [`Deno.env.delete("HOME")`, `Deno.env.has("HOME")`],
  [`process.env.TZ = "Asia/Tokyo"`, `new Date(0).getHours()`],
  [`Deno.chdir("in")`, `Deno.cwd()`],
  [`Deno.umask(0o77)`, `Deno.umask()`],
  [`Deno.permissions.revokeSync({ name: "env" })`, `Deno.env.has("HOME")`],
  [
    `Deno.openSync("in/kept.txt").lockSync(true)`,
    `{ using f = Deno.openSync("in/kept.txt"); return f.tryLockSync(true); }`,
  ],
  [
    `navigator.locks.request("a", () => new Promise(() => {})); await pause()`,
    `(await navigator.locks.query()).held.length`,
  ],
  [
    `const fd = require("fs").openSync("in/kept.txt"); require("fs").writeFileSync("in/fd", "" + fd)`,
    `{ try { return require("fs").fstatSync(+Deno.readTextFileSync("in/fd")).size === 6; } catch { return false; } }`,
  ],
  [`process.env.LEFT = "1"`, `process.env.LEFT`],
  [`setInterval(mark, 1).unref()`, `await marked()`],
  [`AbortSignal.timeout(20).onabort = mark`, `await marked()`],
  [`setImmediate(function again() { mark(); setImmediate(again); })`, `await marked()`],
  [
    `Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20).value.then(mark)`,
    `await marked()`,
  ],
  [
    `const { port1, port2 } = new MessageChannel(); port1.onmessage = () => { mark(); port2.postMessage(1); }; port2.postMessage(1)`,
    `await marked()`,
  ],
];

const source = (rows) => `
  const pause = () => new Promise((resolve) => setTimeout(resolve, 40));
  const mark = () => Deno.writeTextFileSync("in/mark", "late");
  async function marked() {
    Deno.writeTextFileSync("in/mark", "");
    await pause();
    return Deno.readTextFileSync("in/mark");
  }
  const leave = [${rows.map(([leave]) => `async () => { ${leave} }`).join(",\n")}];
  const look = [${rows.map(([, look]) => `async () => ${look}`).join(",\n")}];
  const main = (args) => "leave" in args ? leave[args.leave]() : look[args.look]();`;

async function assertForgotten(rows) {
  await using tool = await host(source(rows), { confinement: "kernel" });
  for (const [n, [leave]] of rows.entries()) {
    const before = await tool.call({ look: n });
    assert.ok("result" in before, `${leave}: ${JSON.stringify(before)}`);
    assert.deepEqual(await tool.call({ leave: n }), { result: null }, leave);
    assert.deepEqual(await tool.call({ look: n }), before, leave);
  }
}

Deno.test("nothing that a call leaves behind reaches the next", () => assertForgotten(LEFT));

Deno.test("console counters and groups start anew", async () => {
  const source = `function main() { console.count(); console.group(); }`;
  await using tool = await host(source, { confinement: "kernel" });
  for (let i = 0; i < 3; i++) await tool.call();
  assert.match(tool.logs(), /^default: 1\n#default: 1\n/);
});

Deno.test("a loop that a call leaves running ends with the call", async () => {
  const source = `function main() { (async () => { for (;;) await 0; })(); return 1; }`;
  await using tool = await host(source, { confinement: "kernel" });
  assert.deepEqual([await tool.call(), await tool.call()], [{ result: 1 }, { result: 1 }]);
});

Deno.test("module-level code waits for a call", async () => {
  const source = `import "node:path"; console.log("loaded"); export function main() {}`;
  await using tool = await host(source, { confinement: "kernel" });
  await tool.call();
  await new Promise((resolve) => setTimeout(resolve, 200));
  assert.equal(tool.logs(), "loaded\n#");
});
